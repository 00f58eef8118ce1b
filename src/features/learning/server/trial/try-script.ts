import type { ParentStep, Stop } from "@/agent/parent-tool";
import { rulesOf } from "@/features/runs/run-rules";
import { toInnerCall } from "@/features/scripts/server/calls";
import type { Asking } from "@/features/scripts/server/thread/protocol";
import { compareResults, findHardCoded } from "../../compare";
import { MAX_TRIAL_ASKS, MAX_TRIAL_CHARS } from "../../limits";
import type { ChangedWrite, Finding, TrialResult, TrialVerdict } from "../../schema";
import { messageOf, targetOf } from "../recordings/calls";
import { type RecordedRun, stateFoundBy } from "../recordings/runs";
import { type Carried, type Replayed, replay } from "./replay";
import type { Answer } from "./replies";
import { checkShapes, type Passed } from "./shape-checks";

export type Tried = { trials: (TrialResult & { runId: string; log: string })[]; findings: Finding[] };

export const shorten = <Text extends string | null>(text: Text): Text =>
  (text && text.length > MAX_TRIAL_CHARS ? `${text.slice(0, MAX_TRIAL_CHARS)}…` : text) as Text;

/** Each question is a real call to the model, as an inner step of the run that pays for it. None is paid for twice. */
function askerFor(step: ParentStep): (asking: Asking) => Promise<{ answer: Answer | Stop; tokens: number }> {
  const asked = new Map<string, { answer: string; tokens: number }>();
  return async (asking) => {
    const known = asked.get(asking.fingerprint);
    if (known) return known;
    const position = asked.size;
    const reply = position < MAX_TRIAL_ASKS && (await step.call(position, toInnerCall(asking)));
    if (!reply) return { answer: { error: `The trials may call ask() ${MAX_TRIAL_ASKS} times in all.` }, tokens: 0 };
    if (reply === "diverged")
      return { answer: { error: "The trial was interrupted. Propose the script again." }, tokens: 0 };
    if ("stop" in reply) return { answer: reply, tokens: 0 };
    const { inputTokens, outputTokens } = step.calls[position] ?? {};
    const paid = { answer: reply.parts.join(""), tokens: (inputTokens ?? 0) + (outputTokens ?? 0) };
    asked.set(asking.fingerprint, paid);
    return paid;
  };
}

function writesChangedIn({ trail }: Replayed, run: RecordedRun): ChangedWrite[] {
  const skipped = run.calls.filter((call) => call.isWrite && !call.isError && !trail.used.has(call));
  const all = [
    ...trail.changedWrites,
    ...skipped.map((call) => ({ target: targetOf(call), before: messageOf(call), after: null })),
  ];
  return all.map(({ target, before, after }) => ({ target, before: shorten(before), after: shorten(after) }));
}

/** What a model wrote may hold other figures each time, so it is for the owner to compare. */
function verdictOn(pairs: { before: string | null; after: string | null }[], isByModel: boolean): TrialVerdict {
  const verdicts = pairs.map(({ before, after }) => {
    const verdict = compareResults(before, after);
    return verdict === "differs" && isByModel && before !== null && after !== null ? "reworded" : verdict;
  });
  return (["differs", "reworded"] as const).find((verdict) => verdicts.includes(verdict)) ?? "same";
}

function resultOf(played: Replayed, run: RecordedRun, required: string[]): Omit<TrialResult, "askTokens"> {
  const { end, trail } = played;
  const { accesses } = trail;
  const failed = { output: null, changedWrites: [], accesses };
  if ("error" in end) return { ...failed, error: end.error, verdict: end.isUnrecorded ? "unrecorded" : "failed" };
  const called = [...trail.toolNames].map((name) => name.toLowerCase());
  const missed = required.filter((name) => !called.includes(name.toLowerCase()));
  if (missed.length > 0)
    return {
      ...failed,
      error: `It did not call ${missed.join(", ")}, so the run would be no success.`,
      verdict: "failed",
    };

  const [output, changedWrites] = [shorten(end.output), writesChangedIn(played, run)];
  const isByModel = accesses.some(({ kind }) => kind === "ask");
  const verdict = verdictOn([{ before: shorten(run.output), after: output }, ...changedWrites], isByModel);
  return { output, error: null, verdict, changedWrites, accesses };
}

/** Tries the code on each run, oldest first, with `state` and its own files carried along. */
export async function tryScript(
  { code, prompt, runs }: { code: string; prompt: string; runs: RecordedRun[] },
  step: ParentStep,
  signal: AbortSignal,
): Promise<Tried | Stop> {
  const { context } = step;
  const askModel = askerFor(step);
  const lastRescue = runs.findLastIndex(({ madeBy }) => madeBy === "rescue");
  const trials: Tried["trials"] = [];
  const passed: Passed[] = [];
  let left: Carried | undefined;

  for (const [place, run] of runs.entries()) {
    // A fix must cope with what the broken script left.
    const found = left && run.madeBy !== "rescue" ? undefined : await stateFoundBy(run);
    const carried: Carried = { state: found ?? left?.state ?? "{}", files: left?.files ?? new Map() };
    const answers: string[] = [];
    let askTokens = 0;
    async function ask(asking: Asking): Promise<Answer | Stop> {
      const { answer, tokens } = await askModel(asking);
      askTokens += tokens;
      if (typeof answer === "string") answers.push(answer);
      return answer;
    }
    const played = await replay(code, run, carried, { context, signal, ask });
    if ("stop" in played) return played;

    const result = resultOf(played, run, rulesOf(context.run).success?.tools ?? []);
    if ("state" in played.end) {
      const { accesses, written } = played.trail;
      const ownFiles = accesses
        .filter(({ kind, target }) => kind === "readFile" && written.has(target))
        .map(({ target }) => target);
      const remembers = played.end.state !== "{}" || ownFiles.length > 0;
      if (result.verdict === "differs" && !left && !found && run.madeBy === null && remembers)
        result.verdict = "noState";
      passed.push({ run, carried, answers, ownFiles });
      left = { state: played.end.state, files: new Map([...carried.files, ...written]) };
    } else if (place < lastRescue && run.madeBy !== "rescue") result.verdict = "oldFormat";
    trials.push({ ...result, askTokens, runId: run.id, log: played.log });
  }

  const hardCoded = findHardCoded(
    code,
    prompt,
    runs.flatMap(({ output }) => shorten(output) ?? []),
  );
  // A quiet run may look at less than one with a result.
  const probed = new Set([passed.at(-1), passed.findLast(({ run }) => !run.quiet)].filter((one) => one !== undefined));
  const findings = await checkShapes(code, [...probed], { context, signal });
  return {
    trials,
    findings: hardCoded ? [{ kind: "hardCoded", subject: hardCoded.slice(0, 200) }, ...findings] : findings,
  };
}
