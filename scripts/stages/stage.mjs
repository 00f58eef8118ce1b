import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { fromRoot } from "./project.mjs";

function fingerprint(inputs) {
  const hash = createHash("sha256");
  for (const input of inputs.map((name) => fromRoot(name))) {
    const names = statSync(input).isDirectory() ? readdirSync(input, { recursive: true }).sort() : [""];
    for (const name of names) {
      const file = path.join(input, name);
      if (statSync(file).isFile()) hash.update(name).update(readFileSync(file));
    }
  }
  return hash.digest("hex");
}

/** Servers started together from one checkout take turns, so that only the first builds. */
async function withBuildLock(work) {
  const { waitForLock } = await import("fs-native-extensions");
  mkdirSync(fromRoot("dist"), { recursive: true });
  const lock = openSync(fromRoot("dist/build.lock"), "a");
  try {
    await waitForLock(lock);
    await work();
  } finally {
    closeSync(lock);
  }
}

/** Calls `run` only if the inputs have changed since it last finished. The stamp file holds their fingerprint. */
export function stage({ label, inputs, stamp, run }) {
  return withBuildLock(async () => {
    const wanted = fingerprint(inputs);
    const stampFile = fromRoot(stamp);
    if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === wanted) return;
    if (label) console.log(`${label}…`);
    // Or undoing the edit that failed would pass half a build for a whole one.
    rmSync(stampFile, { force: true });
    await run();
    writeFileSync(stampFile, wanted);
  });
}
