import { createHash } from "node:crypto";
import { settings } from "@/server/settings";
import { MAX_ARGUMENTS_MB, MAX_CALLS, MAX_LOG_CHARS, MAX_MEMORY_MB } from "../limits";
import { type Execution, execute } from "./execute";
import type { Limit } from "./thread/protocol";

export type ScriptError = { error: string; line?: number };
/** `state` is the JSON of what it left there. */
type Returned = { returned: string | null; state: string };
type Played<Stop> = { log: string; end: Returned | ScriptError | { stop: Stop } };

export function describeLimit(limit: Limit): string {
  const limits = {
    time: `${settings().CARILLON_MAX_SCRIPT_SECONDS} s of computing time`,
    memory: `${MAX_MEMORY_MB} MB of memory`,
    stack: "its stack: the recursion or nesting is too deep",
    log: `${MAX_LOG_CHARS} characters of log`,
    calls: `${MAX_CALLS} calls in a run`,
    arguments: `${MAX_ARGUMENTS_MB} MB of tools' arguments in a run. files.write is not counted`,
  };
  return `It was stopped at the limit of ${limits[limit]}.`;
}

/** The same key gives the same random numbers. */
export function seedOf(key: string): number[] {
  const hash = createHash("sha256").update(key).digest();
  return [0, 4, 8, 12].map((start) => hash.readInt32LE(start));
}

/** The result of a run whose task's script returned this. With none, the run is quiet. */
export const answerOf = (returned: string | null): string | null => (returned?.trim() ? returned : null);

/** Runs a script on whatever replies it is given. It needs no run, and by itself reaches nothing. */
export async function playScript<Stop>(execution: Execution<Stop>): Promise<Played<Stop>> {
  const { log, end } = await execute(execution);
  if ("limit" in end) return { log, end: { error: describeLimit(end.limit), line: end.line } };
  return { log, end: "returned" in end ? { ...end, state: end.state ?? execution.script.state } : end };
}
