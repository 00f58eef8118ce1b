import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { root } from "../tests/support/programs";

/** Runs a script of this folder in a process of its own, as the server is. It reads its job, and prints its time. */
export async function timePeer(name: string, job: object): Promise<number> {
  const running = promisify(execFile)(process.execPath, [`bench/${name}.mjs`], { cwd: root });
  running.child.stdin?.end(JSON.stringify(job));
  return Number((await running).stdout);
}
