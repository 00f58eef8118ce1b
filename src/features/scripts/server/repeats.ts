import { isDeepStrictEqual } from "node:util";
import type { CheckedCall, StepContext } from "@/agent/extension";
import type { CallOutcome } from "@/agent/outcome";
import { checkInput } from "@/agent/read-call";
import { isRecord } from "@/agent/schema-forms";
import { trimToTokens } from "@/agent/tokens";
import type { Tool } from "@/agent/tool";
import { stopSecondWrite } from "@/features/approvals/server/second-write";
import { loadReply } from "@/ledger/inner-steps";
import { callsUnder, scriptStepOf } from "@/ledger/read-steps";
import type { Step } from "@/ledger/steps";

const SHOWN_TOKENS = 1000;
const NOT_REPEATED = "The task's script already made this call in this run, so it was not made again.";

/** Without what leaves a call the same: spacing, letter case in a host, and JSON as text or as a value. */
function essenceOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(essenceOf);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, essenceOf(inner)]));
  if (typeof value !== "string") return value;
  const text = value.trim().replace(/\s+/g, " ");
  if (/^https?:\S+$/i.test(text) && URL.canParse(text)) return new URL(text).href;
  try {
    return /^[[{]/.test(text) ? essenceOf(JSON.parse(text)) : text;
  } catch {
    return text;
  }
}

function essenceOfCall(input: unknown): unknown {
  const { headers: _, save_to: __, ...rest } = input as Record<string, unknown>;
  return essenceOf(rest);
}

/** An address counts without its query, which may hold the message. Any other tool is one place. */
function placeOf(tool: Tool, input: unknown): string {
  const url = tool.sends?.(input)[0]?.url;
  return url ? url.host + url.pathname : "";
}

type Write = { index: number; input: unknown; isError?: boolean };

/** The script's writes with this tool, latest first. */
async function writesWith(tool: Tool, steps: Step[]): Promise<Write[]> {
  const script = scriptStepOf(steps);
  const writes: Write[] = [];
  for (const { index, name, content } of script ? callsUnder(script.index, steps) : []) {
    const made = content.writes && name === tool.name && (await checkInput(tool, content.call));
    if (made && "input" in made) writes.push({ index, input: made.input, isError: content.result?.isError });
  }
  return writes.reverse();
}

async function replyTo(runId: string, { index }: Write): Promise<{ value?: unknown; error?: string; data?: unknown }> {
  return JSON.parse((await loadReply(runId, index))?.join("") ?? "{}");
}

/** Any other failure may have taken effect. */
async function wasRejected(runId: string, write: Write): Promise<boolean> {
  const { data } = write.isError ? await replyTo(runId, write) : {};
  return isRecord(data) && /^4\d\d$/.test(String(data.status));
}

/** What happens in place of a rescue's call that repeats a write of the script's, or that might. */
export async function stopRepeat(context: StepContext, checked: CheckedCall): Promise<CallOutcome | null> {
  const { run, steps } = context;
  const { tool, input, effect } = checked;
  if (effect.kind === "read") return null;
  const writes = await writesWith(tool, steps);
  const wanted = essenceOfCall(input);
  const same = writes.find((write) => isDeepStrictEqual(essenceOfCall(write.input), wanted));
  if (same) {
    const { value, error, data } = await replyTo(run.id, same);
    const isError = error !== undefined;
    const gave = isError ? `It failed: ${error}` : `It gave: ${trimToTokens(JSON.stringify(value), SHOWN_TOKENS)}`;
    return { result: { text: `${NOT_REPEATED} ${gave}`, isError, data: value ?? data, meta: { isUntrusted: true } } };
  }

  if (effect.kind !== "write") return null;
  const place = placeOf(tool, input);
  for (const write of writes) {
    if (placeOf(tool, write.input) === place && !(await wasRejected(run.id, write)))
      return stopSecondWrite(context, checked, { place, input: write.input });
  }
  return null;
}
