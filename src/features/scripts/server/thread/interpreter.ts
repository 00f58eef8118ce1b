import quickJs from "@jitl/quickjs-wasmfile-release-sync";
import wasm from "@jitl/quickjs-wasmfile-release-sync/wasm";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from "quickjs-emscripten-core";
import { MAX_CALLS, MAX_LOG_CHARS, MAX_RETURN_CHARS } from "../../limits";
import { dateHelpers } from "./dates";
import { installGlobals } from "./globals";
import { releaseHeap, takeHeap } from "./heap";
import type { Allowance, Asking, Ending, Limit, Progress, Reply, Script } from "./protocol";
import { type Pending, readRequest } from "./requests";
import { toCsv } from "./write-table";

const STACK_BYTES = 2 * 1024 * 1024;
const JOBS_BETWEEN_CHECKS = 100;
const LONGEST_ERROR = 4000;
const FILE = "script.js";
const NEVER_SETTLES = "It awaits a promise that nothing will settle.";

const wasmModule = new WebAssembly.Module(wasm);

// QuickJS asks this thread's Date for the time and the zone, and a replay on any server must be told the same.
let clock = 0;
Date.now = () => clock;
Date.prototype.getTimezoneOffset = () => 0;

export type Interpreter = {
  /** Runs the script on, with the reply to its last request if it made one. */
  advance(reply?: Reply): Promise<Progress>;
  drop(): void;
};

type Thrown = { name?: unknown; message?: unknown; stack?: unknown };

function failureFrom({ name = "Error", message, stack }: Thrown): Ending {
  const line = Number(String(stack).split(`${FILE}:`)[1]?.match(/^\d+/)) || undefined;
  if (message === "out of memory") return { limit: "memory", line };
  if (message === "stack overflow" || message === "Maximum call stack size exceeded") return { limit: "stack", line };
  return { error: `${name === "Error" ? "" : `${name}: `}${message}`.slice(0, LONGEST_ERROR), line };
}

/** Each script has a WebAssembly instance to itself, which is dropped whole, so no handle of it need be freed. */
export async function startInterpreter(script: Script, allowance: Allowance): Promise<Interpreter> {
  const heap = takeHeap(allowance.memoryMb);
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(quickJs, { wasmModule, wasmMemory: heap.memory }));
  const vm = engine.newContext();

  const pending: Pending[] = [];
  let ending: Ending | undefined;
  let limit: Limit | undefined;
  let log = "";
  let logged = 0;
  let usedMs = 0;
  let deadline = 0;
  let settle: QuickJSHandle;

  function isOverLimit(): boolean {
    if (heap.isFull) limit ??= "memory";
    if (performance.now() > deadline) limit ??= "time";
    return limit !== undefined;
  }

  // All that a script can reach outside its instance.
  const host: Record<string, (...values: never[]) => unknown> = {
    ...dateHelpers(script.run.timezone),
    toCsv,
    request(...values: unknown[]) {
      if (pending.push(readRequest(values)) > MAX_CALLS) limit ??= "calls";
    },
    log(text: string) {
      log += `${text}\n`.slice(0, Math.max(0, MAX_LOG_CHARS - logged));
      logged += text.length + 1;
      if (logged > MAX_LOG_CHARS) limit ??= "log";
    },
    returned(text: string | null) {
      const returned = text === null ? null : String(text);
      const error = `It returned ${returned?.length} characters, and the limit is ${MAX_RETURN_CHARS}. Write them to a file.`;
      ending ??= (returned?.length ?? 0) > MAX_RETURN_CHARS ? { error } : { returned };
    },
    threw(thrown: Thrown) {
      ending ??= failureFrom(thrown);
    },
  };

  function start(): void {
    vm.runtime.setMaxStackSize(STACK_BYTES);
    vm.runtime.setInterruptHandler(isOverLimit);
    // As JSON both ways, since a string that crosses by itself is cut at its first NUL.
    const callHost = vm.newFunction("host", (json) => {
      const [name, ...values] = JSON.parse(vm.getString(json)) as [string, ...never[]];
      return vm.newString(JSON.stringify(host[name]?.(...values) ?? null));
    });
    const install = vm.evalCode(`(${installGlobals})`, "globals.js").unwrap();
    // On the code's own first line, so that lines keep their numbers.
    const main = vm.evalCode(`(async function () {${script.code}\n})`, FILE, { type: "global" }).unwrap();
    const given = vm.newString(JSON.stringify({ run: script.run, seed: script.seed }));
    settle = vm.callFunction(install, vm.undefined, callHost, given, main).unwrap();
  }

  async function settleFirst(reply: string): Promise<void> {
    const json = (await pending.shift()?.convert?.(reply)) ?? reply;
    vm.newString(json).consume((handle) => vm.callFunction(settle, vm.undefined, handle).unwrap());
  }

  function runJobs(): void {
    // Once more past a limit, in which the error that stopped it is reported with its line.
    for (let isLast = false; !isLast && vm.runtime.hasPendingJob(); ) {
      isLast = isOverLimit();
      vm.runtime.executePendingJobs(JOBS_BETWEEN_CHECKS).unwrap();
    }
  }

  async function runOn(reply?: string): Promise<Asking | Ending> {
    if (reply === undefined) start();
    else await settleFirst(reply);
    for (;;) {
      runJobs();
      const [first] = pending;
      // Calls that were never awaited are still made, unless the script has failed.
      if (!first || isOverLimit() || (ending && !("returned" in ending))) return ending ?? { error: NEVER_SETTLES };
      if (first.ask) return first.ask();
      await settleFirst("");
    }
  }

  return {
    async advance(reply) {
      const began = performance.now();
      deadline = began + allowance.ms - usedMs;
      clock = reply?.settledAt ?? script.startedAt;
      log = "";
      const next = await runOn(reply?.json).catch((error) => failureFrom(error.cause ?? error));
      usedMs += performance.now() - began;
      if (heap.isFull) limit ??= "memory";
      // An interrupted loop reports the line of the last call before it.
      const line = "line" in next && limit !== "time" ? next.line : undefined;
      return { log, usedMs, next: limit ? { limit, line } : next };
    },
    drop: () => releaseHeap(heap),
  };
}
