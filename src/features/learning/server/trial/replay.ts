import type { StepContext } from "@/agent/extension";
import type { Stop } from "@/agent/parent-tool";
import { scriptInputOf } from "@/features/runs/server/event-input";
import { NOTHING_TO_REPORT } from "@/features/runs/tool-names";
import { answerOf, playScript, seedOf } from "@/features/scripts/server/play-script";
import { describeFailure } from "@/features/scripts/server/report";
import type { Asking } from "@/features/scripts/server/thread/protocol";
import { changesSeenBy, type RecordedRun } from "../recordings/runs";
import type { TrialFiles } from "./files";
import { type Answer, type Halt, noRecording, note, replyTo, type Trail } from "./replies";

/** What one trial hands on to the next. */
export type Carried = { state: string; files: TrialFiles };

export type Setting = {
  context: StepContext;
  signal: AbortSignal;
  /** `place` counts this trial's questions from 0. */
  ask(asking: Asking, place: number): Promise<Answer | Stop>;
};

export type Replayed = { log: string; trail: Trail; end: { output: string | null; state: string } | Halt };

/** Runs the code at a recorded run's due time, on that run's recordings. A `stop` is the run's that is trying it. */
export async function replay(
  code: string,
  run: RecordedRun,
  carried: Carried,
  { context, signal, ask }: Setting,
): Promise<Replayed | Stop> {
  const trail: Trail = { accesses: [], toolNames: new Set(), used: new Set(), written: new Map(), changedWrites: [] };
  const scene = { context, signal, run, carried: carried.files, trail };
  const dueAt = run.scheduledFor;
  const given = {
    dueAt: dueAt.toISOString(),
    timezone: context.owner.timezone,
    ...(await scriptInputOf(run)),
  };

  // The script may start over in another thread.
  const answers: (Answer | Stop)[] = [];
  let questions = 0;
  function answerAnew(asking: Asking): Promise<Answer | Stop> {
    if (asking.request.kind !== "ask") return replyTo(asking.request, scene);
    note(trail, "ask", "");
    return ask(asking, questions++);
  }
  const { log, end } = await playScript<Halt | Stop>({
    script: {
      ...{ code, run: { ...given, changes: await changesSeenBy(run) }, state: carried.state },
      ...{ seed: seedOf(run.id), startedAt: +dueAt },
    },
    ownerId: context.run.ownerId,
    signal,
    async answer(asking, position) {
      answers[position] ??= await answerAnew(asking);
      const answer = answers[position];
      return typeof answer === "string" ? { parts: [answer], settledAt: +dueAt } : { stop: answer };
    },
  });

  if ("stop" in end) return "stop" in end.stop ? end.stop : { log, trail, end: end.stop };
  if ("returned" in end) {
    const output = trail.toolNames.has(NOTHING_TO_REPORT) ? null : answerOf(end.returned);
    return { log, trail, end: { output, state: end.state } };
  }
  const error = describeFailure(end, code);
  // It may have needed the reply to a write that was only shown.
  const unanswered = trail.changedWrites.at(-1);
  const halt = unanswered && noRecording(`${unanswered.target} with ${unanswered.after}`);
  return { log, trail, end: halt ? { ...halt, error: `${halt.error} ${error}` } : { error } };
}
