import type { StepContext } from "@/agent/extension";
import { isRecord } from "@/agent/schema-forms";
import { PLACEHOLDER } from "@/features/integrations/kinds/secret/server/vault";
import { NOTHING_TO_REPORT, REPORT_FAILURE, WRITE_NOTES } from "@/features/runs/tool-names";
import type { Request } from "@/features/scripts/server/thread/protocol";
import { resolvePath } from "@/lib/file-links";
import { documentFormatOf } from "@/server/documents/format";
import { readDocument } from "@/server/documents/read";
import type { Access, ChangedWrite } from "../../schema";
import { type Call, endpointOf, isWebCall, messageOf, methodOf, READ_FILE, targetOf } from "../recordings/calls";
import { findMatch, resolveName, savedFileOf, toolsetOf } from "../recordings/match";
import type { RecordedRun } from "../recordings/runs";
import type { Recorded } from "../recordings/store";
import { recordedFile, type TrialFiles, unchangedFile } from "./files";

// Answers what a script asks for in a trial. Nothing here reaches the network or writes anywhere.

const DRAWING_TOOLS = ["make_chart", "make_pdf"];
const SHOWN_CHARS = 400;

/** Why a trial can't go on. */
export type Halt = { error: string; isUnrecorded?: boolean };
/** A reply's JSON, or the end. */
export type Answer = string | Halt;

/** What a trial has done so far. */
export type Trail = {
  accesses: Access[];
  toolNames: Set<string>;
  used: Set<Recorded>;
  written: TrialFiles;
  changedWrites: ChangedWrite[];
};

type Scene = { context: StepContext; signal: AbortSignal; run: RecordedRun; carried: TrialFiles; trail: Trail };

const giving = (value: unknown): string => JSON.stringify({ value });

export const noRecording = (what: string): Halt => ({
  error: `There is no recording of ${what.slice(0, SHOWN_CHARS)}, so the call was not made.`,
  isUnrecorded: true,
});

export function note({ accesses }: Trail, kind: Access["kind"], target: string, more?: Partial<Access>): void {
  const access = { kind, target, secrets: [], isRecorded: true, ...more };
  if (!accesses.some((earlier) => JSON.stringify(earlier) === JSON.stringify(access))) accesses.push(access);
}

function write({ trail }: Scene, typed: unknown, content?: Uint8Array): string {
  const path = resolvePath(String(typed));
  trail.written.set(path, content && { bytes: Buffer.from(content) });
  note(trail, "writeFile", path);
  return giving({ path, bytes: content?.length ?? 0 });
}

async function read(scene: Scene, typed: unknown, form: "bytes" | "text"): Promise<Answer> {
  const { context, signal, run, carried, trail } = scene;
  const path = resolvePath(String(typed));
  const isOwn = trail.written.has(path);
  const found = isOwn ? undefined : await recordedFile(run, path);
  const file = isOwn
    ? trail.written.get(path)
    : typeof found === "object"
      ? found
      : (carried.get(path) ?? found ?? (await unchangedFile(context.owner, run, path)));
  const isKnown = file !== undefined && (file === "missing" || "bytes" in file || form === "text");
  if (!isOwn) note(trail, "readFile", path, { isRecorded: isKnown });

  if (!isKnown) return noRecording(`the file ${path}${form === "bytes" ? " as a table" : ""}`);
  if (file === "missing") return JSON.stringify({ error: `There is no file ${path}.`, data: { isMissing: true } });
  if ("text" in file) return giving(file);
  if (form === "bytes") return giving(file.bytes.toString("base64"));
  if (!documentFormatOf(file.bytes)) return giving({ text: new TextDecoder().decode(file.bytes) });
  const reading = await readDocument(context.owner, { bytes: file.bytes, name: path, wantsText: true }, signal);
  return "problem" in reading ? JSON.stringify({ error: reading.problem }) : giving({ text: reading.text });
}

async function callOutside(scene: Scene, call: Call): Promise<Answer> {
  const { context, run, trail } = scene;
  const toolset = toolsetOf(call);
  if (toolset && !context.has(toolset)) return { error: `This task has no tool ${call.name}.` };
  const match = await findMatch(call, run.calls, trail.used);
  const alike = run.calls.filter((one) => endpointOf(one) === endpointOf(call));
  const isWrite = (match?.recorded ?? alike[0])?.isWrite ?? (isWebCall(call) && !/^(GET|HEAD)$/.test(methodOf(call)));
  // A write that only says something else is shown beside the run's. The run's reply is not the reply to it.
  const rewritten = match ? undefined : alike.find((one) => one.isWrite && !one.isError && !trail.used.has(one));
  const secrets = [...new Set([...JSON.stringify(call.input).matchAll(PLACEHOLDER)].map(([, name = ""]) => name))];
  note(trail, isWrite ? "write" : "read", targetOf(call), { secrets, isRecorded: Boolean(match ?? rewritten) });

  if (rewritten) {
    trail.used.add(rewritten);
    trail.changedWrites.push({ target: targetOf(call), before: messageOf(rewritten), after: messageOf(call) });
    return giving(isWebCall(call) ? { status: 200, headers: {}, text: "" } : { text: "" });
  }
  const what = `${call.name} ${JSON.stringify(call.input)}`;
  if (!match) return noRecording(what);
  trail.used.add(match.recorded);
  const { save_to: path } = call.input;
  if (!path || match.recorded.isError) return match.json;
  const content = await savedFileOf(match, String(path));
  if (!content) return noRecording(`the file from ${what}`);
  trail.written.set(resolvePath(String(path)), { bytes: content });
  note(trail, "writeFile", resolvePath(String(path)));
  return match.json;
}

export async function replyTo(request: Exclude<Request, { kind: "ask" }>, scene: Scene): Promise<Answer> {
  const { context, run, trail } = scene;
  const asked =
    request.kind === "tool" ? request : { name: request.kind === "write" ? "write_file" : READ_FILE, input: request };
  const call = resolveName({ name: asked.name, input: isRecord(asked.input) ? asked.input : {} }, run.calls);
  const { name, input } = call;
  trail.toolNames.add(name);
  const usesFiles = input.save_to || name === READ_FILE || name === "write_file";
  if (usesFiles && !context.has("sandbox")) return { error: "This task has no sandbox, so it can use no files." };

  if (request.kind === "write") return write(scene, request.path, request.content);
  if (name === READ_FILE) return read(scene, input.path, request.kind === "readBytes" ? "bytes" : "text");
  if (name === "write_file") return write(scene, input.path, Buffer.from(String(input.content)));
  if (DRAWING_TOOLS.includes(name)) return write(scene, input.save_to);
  if (name === REPORT_FAILURE) return { error: `It called ${REPORT_FAILURE}: ${input.reason}` };
  if (name === WRITE_NOTES || name === NOTHING_TO_REPORT) return giving("Done.");
  return callOutside(scene, call);
}
