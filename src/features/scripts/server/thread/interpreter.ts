import { getHeapStatistics } from "node:v8";
import quickJs from "@jitl/quickjs-wasmfile-release-sync";
import wasm from "@jitl/quickjs-wasmfile-release-sync/wasm";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from "quickjs-emscripten-core";
import { MAX_ARGUMENTS_MB, MAX_CALLS, MAX_LOG_CHARS, MAX_RETURN_CHARS, MAX_STATE_KB } from "../../limits";
import { TRACK, trackAsyncCalls } from "./async-calls";
import { dateHelpers } from "./dates";
import { expectShape } from "./expect";
import { installGlobals } from "./globals";
import { releaseHeap, takeHeap } from "./heap";
import type { Allowance, Asking, Ending, Limit, Progress, Reply, Script } from "./protocol";
import { trackRejections } from "./rejections";
import { type Pending, readRequest } from "./requests";
import { toCsv } from "./write-table";

// One large string that doesn't fit the thread's heap ends the whole process, so room is made sure of first.
const HEAP_ROOM = getHeapStatistics().heap_size_limit * 0.75;
const STACK_BYTES = 2 * 1024 * 1024;
const JOBS_BETWEEN_CHECKS = 100;
const LONGEST_ERROR = 4000;
/** So many are sent at once, and outlast a script that never stops. Later ones wait for its next call. */
const STREAMED_LINES = 500;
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

type Thrown = { name?: unknown; message?: unknown; stack?: unknown; loc?: { line: number } };

function failureFrom({ name = "Error", message, stack, loc }: Thrown): Ending {
  const line = Number(loc?.line ?? String(stack).split(`${FILE}:`)[1]?.match(/^\d+/)) || undefined;
  if (message === "out of memory") return { limit: "memory", line };
  if (message === "stack overflow" || message === "Maximum call stack size exceeded") return { limit: "stack", line };
  return { error: `${name === "Error" ? "" : `${name}: `}${message}`.slice(0, LONGEST_ERROR), line };
}

/** Each script has a WebAssembly instance to itself, which is dropped whole, so no handle of it need be freed. */
export async function startInterpreter(
  script: Script,
  allowance: Allowance,
  sendLog: (text: string) => void,
): Promise<Interpreter> {
  const heap = takeHeap(allowance.memoryMb);
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(quickJs, { wasmModule, wasmMemory: heap.memory }));
  const vm = engine.newContext();

  const pending: Pending[] = [];
  let ending: Ending | undefined;
  let limit: Limit | undefined;
  let log = "";
  let logged = 0;
  let lines = 0;
  let usedMs = 0;
  let deadline = 0;
  let controls: QuickJSHandle;

  function isOverLimit(): boolean {
    if (heap.isFull) limit ??= "memory";
    if (performance.now() > deadline) limit ??= "time";
    return limit !== undefined;
  }

  /** The size in the heap of what the script is handing over now, and of each of `pending`. */
  let handedBytes = 0;
  const heldBytes: number[] = [];

  function stopAt(reached: Limit): never {
    limit ??= reached;
    throw new RangeError("It is too large.");
  }

  /** Its text and its values are in the heap together. */
  function takeOver(handle: QuickJSHandle): unknown {
    const free = HEAP_ROOM - heldBytes.reduce((sum, bytes) => sum + bytes, 0);
    const length = vm.getProp(handle, "length").consume((value) => vm.getNumber(value));
    if (2 * length > free) stopAt("memory");
    const json = vm.getString(handle);
    handedBytes = /[\u0100-\uffff]/.test(json) ? 2 * length : length;
    if (2 * handedBytes > free) stopAt("memory");
    if (json.startsWith('["request","tool"') && length > MAX_ARGUMENTS_MB * 2 ** 20) stopAt("arguments");
    return JSON.parse(json);
  }

  // All that a script can reach outside its instance.
  const host: Record<string, (...values: never[]) => unknown> = {
    ...dateHelpers(script.run.timezone),
    toCsv,
    request(...values: unknown[]) {
      if (pending.push(readRequest(values)) > MAX_CALLS) limit ??= "calls";
      heldBytes.push(handedBytes);
    },
    log(text: string) {
      const line = `${text}\n`.slice(0, Math.max(0, MAX_LOG_CHARS - logged));
      if (++lines <= STREAMED_LINES) sendLog(line);
      else log += line;
      logged += text.length + 1;
      if (logged > MAX_LOG_CHARS) limit ??= "log";
    },
    returned(text: string | null) {
      const returned = text === null ? null : String(text);
      const error = `It returned ${returned?.length} characters, and the limit is ${MAX_RETURN_CHARS}. Write them to a file.`;
      ending ??= (returned?.length ?? 0) > MAX_RETURN_CHARS ? { error } : { returned };
    },
    threw(thrown: Thrown) {
      if (!ending || "returned" in ending) ending = failureFrom(thrown);
    },
    kept(json: string | null) {
      if (!ending || !("returned" in ending) || json === script.state) return;
      const kb = Math.ceil(Buffer.byteLength(json ?? "") / 1024);
      if (!json?.startsWith("{")) ending = { error: "state must stay an object." };
      else if (kb > MAX_STATE_KB)
        ending = { error: `state has grown to ${kb} kB, and the limit is ${MAX_STATE_KB} kB.` };
      else ending.state = json;
    },
  };

  // On the code's own first line, so that lines keep their numbers.
  const compile = (code: string, compileOnly = false): QuickJSHandle =>
    vm.evalCode(`(async function () {${code}\n})`, FILE, { type: "global", compileOnly }).unwrap();

  function compileScript(): QuickJSHandle {
    try {
      return compile(trackAsyncCalls(script.code));
    } catch (error) {
      // The engine's words for a syntax error say more than the parser's.
      compile(script.code, true);
      throw error;
    }
  }

  function start(): void {
    vm.runtime.setMaxStackSize(STACK_BYTES);
    vm.runtime.setInterruptHandler(isOverLimit);
    // As JSON both ways, since a string that crosses by itself is cut at its first NUL.
    const callHost = vm.newFunction("host", (json) => {
      const [name, ...values] = takeOver(json) as [string, ...never[]];
      return vm.newString(JSON.stringify(host[name]?.(...values) ?? null));
    });
    const main = compileScript();
    if (script.isOnlyParsed) return;
    vm.evalCode(`globalThis.expect = ${expectShape}`, "expect.js").unwrap();
    const install = vm.evalCode(`(${installGlobals})`, "globals.js").unwrap();
    const rejections = vm.evalCode(`(${trackRejections})()`, "globals.js").unwrap();
    const { run, seed, state } = script;
    const given = vm.newString(JSON.stringify({ run, seed, state, trackName: TRACK }));
    controls = vm.callFunction(install, vm.undefined, callHost, given, rejections, main).unwrap();
  }

  async function settleFirst(reply: string): Promise<void> {
    heldBytes.shift();
    const json = (await pending.shift()?.convert?.(reply)) ?? reply;
    vm.newString(json).consume((handle) => vm.callMethod(controls, "settle", [handle]));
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
    if (script.isOnlyParsed) return { returned: null };
    for (;;) {
      runJobs();
      const [first] = pending;
      // Calls that were never awaited are still made, unless the script has failed.
      const hasFailed = isOverLimit() || (ending && !("returned" in ending));
      if (!first && !hasFailed) vm.callMethod(controls, "conclude");
      if (!first || hasFailed) return ending ?? { error: NEVER_SETTLES };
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
      const next = await runOn(reply?.parts.join("")).catch((error) => failureFrom(error.cause ?? error));
      usedMs += performance.now() - began;
      if (heap.isFull) limit ??= "memory";
      // An interrupted loop reports the line of the last call before it.
      const line = "line" in next && limit !== "time" ? next.line : undefined;
      return { log, usedMs, next: limit ? { limit, line } : next };
    },
    drop: () => releaseHeap(heap),
  };
}
