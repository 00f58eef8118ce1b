import { LRUCache } from "lru-cache";
import { z } from "zod";
import { processWide } from "@/server/process-wide";
import { Refusal } from "./errors";

/** The most that one call gives a model to read. */
export const PART_CHARS = 20_000;

export const partSchema = z.int().min(1).optional().describe("Which part of a long result to return. The first is 1.");

/** Moves a cut that would split a surrogate pair. */
function boundary(text: string, index: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(index)) ? index - 1 : index;
}

/** For a result that can't be asked for again. */
export function clip(text: string): string {
  if (text.length <= PART_CHARS) return text;
  const end = boundary(text, PART_CHARS);
  return `${text.slice(0, end)}\n[Cut here: ${text.length - end} more characters are left out.]`;
}

function partOf(text: string, part: number, caution = ""): string {
  const count = Math.max(1, Math.ceil(text.length / PART_CHARS));
  if (part > count) throw new Refusal(`There is no part ${part}. The last is part ${count}.`);
  if (count === 1) return text;
  const next = part < count ? ` For the next, repeat this call with "part": ${part + 1}.` : "";
  const content = text.slice(boundary(text, (part - 1) * PART_CHARS), boundary(text, part * PART_CHARS));
  return `[Part ${part} of ${count}.${caution}${next}]\n${content}`;
}

type Call = { part?: number };

/** Cuts one tool's long results for one run, and keeps them, so that a page that changes can't shift between parts. */
type Parts = {
  /** The part that the call asks for, if it goes on with a result that is still kept. */
  kept(call: Call): string | undefined;
  cut(call: Call, text: string): string;
};

const FETCHED_AGAIN = " It was fetched again, so anything that changed since the earlier parts may have shifted.";

const longResults = processWide(
  "longResults",
  () => new LRUCache<string, string>({ maxSize: 20_000_000, sizeCalculation: (text) => text.length, ttl: 1_800_000 }),
);

export function partsFor(runId: string, tool: string): Parts {
  const keyOf = (call: Call): string => JSON.stringify([runId, tool, { ...call, part: undefined }]);
  return {
    kept(call) {
      const { part = 1 } = call;
      const text = part > 1 ? longResults.get(keyOf(call)) : undefined;
      return text && partOf(text, part);
    },
    cut(call, text) {
      const { part = 1 } = call;
      if (text.length > PART_CHARS) longResults.set(keyOf(call), text);
      else longResults.delete(keyOf(call));
      return partOf(text, part, part > 1 ? FETCHED_AGAIN : "");
    },
  };
}
