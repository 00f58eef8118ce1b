// Installs Carillon outside the checkout, as a user would, and has that copy do the main job.
// The arguments name the sources to try: `tarball`, `git` (the last commit), or by default both.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { root } from "../../tests/support/programs";
import { checkBundledList, checkImports } from "./contents";
import { checkInUse } from "./in-use";

const npm = (cwd: string, ...args: string[]) => promisify(execFile)("npm", args, { cwd, maxBuffer: 2 ** 26 });
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

const INSTALLERS: Record<string, (folder: string) => Promise<unknown>> = {
  async tarball(folder) {
    const { stdout } = await npm(root, "pack", "--silent", "--pack-destination", folder);
    // The only scripts would compile two optional compressors for the sandbox's tar.
    return npm(folder, ...INSTALL, "--ignore-scripts", `./${stdout.trim()}`);
  },
  git: (folder) => npm(folder, ...INSTALL, `git+${pathToFileURL(root)}#HEAD`),
};

/** Where npm put the package, and the link to its command that it put on the PATH. */
async function locate(folder: string) {
  const manifest = createRequire(path.join(folder, "package.json")).resolve("carillon/package.json");
  const { stdout } = await npm(folder, "exec", "--call", "command -v carillon");
  return { installed: path.dirname(manifest), bin: stdout.trim() };
}

function changeTimes(folder: string) {
  const names = ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })];
  return Object.fromEntries(names.map((name) => [name, statSync(path.join(folder, name)).mtimeMs]));
}

const sources = process.argv.slice(3);
for (const source of sources.length > 0 ? sources : Object.keys(INSTALLERS)) {
  const install = INSTALLERS[source];
  assert.ok(install, `"${source}" is neither tarball nor git.`);
  const folder = mkdtempSync(path.join(tmpdir(), "carillon-package-"));
  const startedAt = performance.now();
  const report = (text: string) =>
    console.log(`${source}: ${text} (${Math.round((performance.now() - startedAt) / 1000)} s)`);
  try {
    writeFileSync(path.join(folder, "package.json"), "{}");
    await install(folder);
    report("installed");
    const { installed, bin } = await locate(folder);
    checkBundledList(installed);
    await checkImports(installed);
    const before = changeTimes(installed);
    await checkInUse(bin, folder);
    assert.deepEqual(
      changeTimes(installed),
      before,
      "An installed copy may be read-only, but this one was written to.",
    );
    report("the installed copy ran a scheduled task and served the console");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
