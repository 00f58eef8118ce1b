// The thread that script-thread.ts starts. It holds any number of scripts, and answers its jobs in order.
import { constants, setPriority } from "node:os";
import { parentPort, workerData } from "node:worker_threads";
import { type Interpreter, startInterpreter } from "./interpreter";
import type { FromThread, Job, ThreadOptions, ToThread } from "./protocol";

// Only on Linux is a priority the thread's own, and not the whole server's.
if ((workerData as ThreadOptions).hasLowPriority && process.platform === "linux")
  setPriority(constants.priority.PRIORITY_BELOW_NORMAL);

const running = new Map<number, Interpreter>();
const partsAhead = new Map<number, string[]>();
const send = (message: FromThread): void => parentPort?.postMessage(message);

async function take(job: Job): Promise<void> {
  if ("script" in job)
    running.set(job.id, await startInterpreter(job.script, job.allowance, (logged) => send({ logged })));
  else job.reply.parts.unshift(...(partsAhead.get(job.id) ?? []));
  partsAhead.delete(job.id);
  send(await (running.get(job.id) as Interpreter).advance("reply" in job ? job.reply : undefined));
}

function drop(id: number): void {
  running.get(id)?.drop();
  running.delete(id);
  partsAhead.delete(id);
}

let queue: Promise<unknown> = Promise.resolve();
parentPort?.on("message", (message: ToThread) => {
  if ("part" in message) partsAhead.set(message.id, [...(partsAhead.get(message.id) ?? []), message.part]);
  else queue = queue.then(() => ("drop" in message ? drop(message.drop) : take(message)));
});
send("ready");
