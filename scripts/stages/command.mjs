import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import path from "node:path";
import { root } from "./project.mjs";

const require = createRequire(import.meta.url);

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program in the checkout. If it fails, so does this process. */
export async function runCommand(what, program, args, options) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };
  const child = spawn(program, args, { cwd: root, env, stdio: ["ignore", "inherit", "inherit"], ...options });
  const stop = () => child.kill();
  process.on("exit", stop);
  const [code] = await once(child, "exit");
  process.off("exit", stop);
  if (code !== 0) fail(`${what} failed. The output above says why.`);
}

/** Runs a package's own command. `npm exec` would too, but it is slow to start, and needs a shell on Windows. */
export function runBin(packageName, ...args) {
  const manifest = require.resolve(`${packageName}/package.json`);
  const { bin } = require(manifest);
  const name = path.basename(packageName) in bin ? path.basename(packageName) : Object.keys(bin)[0];
  const program = path.join(path.dirname(manifest), bin[name]);
  return runCommand(`${name} ${args[0]}`, process.execPath, [program, ...args]);
}
