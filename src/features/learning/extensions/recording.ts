import type { CheckedCall, StepExtension } from "@/agent/extension";
import { afterWriting } from "@/agent/outcome";
import type { ToolResult } from "@/agent/tool";
import { RUN_SCRIPT } from "@/features/runs/tool-names";
import { toJsonParts } from "@/features/scripts/server/calls";
import { mentionsState } from "@/features/scripts/server/run-state";
import { readState } from "@/features/scripts/server/state";
import { loadReply } from "@/ledger/inner-steps";
import type { Step, ToolStep } from "@/ledger/steps";
import { resolvePath } from "@/lib/file-links";
import { MAX_RECORDED_ARGUMENT_CHARS, MAX_RECORDED_CALL_MB, MAX_RECORDED_CALLS, MAX_RECORDED_MB } from "../limits";
import { type Call, READ_FILE } from "../server/recordings/calls";
import { compress, FOUND_STATE, type RecordedCall, type Recording, saveRecording } from "../server/recordings/store";

/** What they give depends on the files that a trial has written. */
const NOT_RECORDED = ["list_files", "write_file"];

const MB = 2 ** 20;
const NOT_KEPT = { reply: null, file: null, bytes: 0 };

const resultsOf = (steps: Step[]): NonNullable<ToolStep["content"]["result"]>[] =>
  steps.flatMap((step) => (step.kind === "tool" && step.content.result) || []);

/** The size of each call that the run has recorded. */
const sizesIn = (steps: Step[]): number[] =>
  resultsOf(steps).flatMap(({ recordedBytes }) => (recordedBytes as number | undefined) ?? []);

function codeIn(step: Step): string {
  if (step.kind === "script") return step.content.code;
  return step.kind === "tool" && step.name === RUN_SCRIPT && step.content.memo
    ? (step.content.call.input as { code: string }).code
    : "";
}

/** A file is recorded only as the run found it. */
function isWorthRecording({ tool, input, effect }: CheckedCall, steps: Step[]): boolean {
  if (tool.isTrusted || effect.kind === "own" || NOT_RECORDED.includes(tool.name)) return false;
  if (tool.name !== READ_FILE) return true;
  const path = resolvePath((input as { path: string }).path);
  const wasWritten = resultsOf(steps).some(({ files }) => files?.some((file) => file.path === path));
  return !wasWritten && !steps.some(({ name }) => name === "shell");
}

/** A result is kept whole or not at all. */
async function contentOf(result: ToolResult, sizes: number[]): Promise<Omit<Recording, "call"> & { bytes: number }> {
  const { saved } = result;
  const parts = await toJsonParts(result);
  const bytes = parts.reduce((sum, part) => sum + Buffer.byteLength(part), saved?.length ?? 0);
  if (sizes.reduce((sum, size) => sum + size, bytes) > MAX_RECORDED_MB * MB) return NOT_KEPT;
  const [reply, file] = await Promise.all([compress(parts), saved ? compress([saved]) : null]);
  return reply.length + (file?.length ?? 0) > MAX_RECORDED_CALL_MB * MB ? NOT_KEPT : { reply, file, bytes };
}

/** Keeps the whole results of a task's calls, on which a script can later be tried. They are already scrubbed. */
export const recording: StepExtension = {
  name: "recording",

  async aroundTool({ run: { id, taskId }, steps }, checked, proceed) {
    const outcome = await proceed();
    if (!taskId || !("result" in outcome) || !isWorthRecording(checked, steps)) return outcome;
    const sizes = sizesIn(steps);
    if (sizes.length > MAX_RECORDED_CALLS) return outcome;

    const { index, tool, effect } = checked;
    const { isError, saved, files, response, meta } = outcome.result;
    const isShort = JSON.stringify(checked.input).length <= MAX_RECORDED_ARGUMENT_CHARS;
    const kept = isShort && sizes.length < MAX_RECORDED_CALLS ? await contentOf(outcome.result, sizes) : NOT_KEPT;
    const call: RecordedCall = {
      ...{ name: tool.name, alias: tool.alias, input: isShort ? (checked.input as Call["input"]) : {} },
      ...{ isWrite: effect.kind === "write", isError, response, savedTo: saved && files?.[0]?.path },
    };
    const result = { ...outcome.result, meta: { ...meta, recordedBytes: kept.bytes } };
    return afterWriting({ ...outcome, result }, (tx) =>
      saveRecording(tx, { runId: id, taskId, index, isFirst: sizes.length === 0, call, ...kept }),
    );
  },

  async beforeFinish({ run: { id, taskId, ownerId }, steps }, outcome) {
    const user = steps.find((step) => mentionsState(codeIn(step)));
    if (!taskId || !user) return outcome;
    // An agent's run has yet to save its own changes.
    const state =
      user.kind === "script" ? (await loadReply(id, user.index))?.join("") : (await readState(taskId, ownerId)).json;
    if (!state || state === "{}") return outcome;
    const call = { name: FOUND_STATE, input: {}, isWrite: false, isError: false };
    const found = {
      index: user.index,
      isFirst: sizesIn(steps).length === 0,
      call,
      reply: await compress([state]),
      file: null,
    };
    return afterWriting(outcome, (tx) => saveRecording(tx, { runId: id, taskId, ...found }));
  },
};
