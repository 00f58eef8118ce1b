import type { Content, SavableResult } from "@/agent/savable";
import { isRecord } from "@/agent/schema-forms";
import { slicesOf } from "@/server/slices";
import { type Scrub, scrubData } from "./scrub";

export const HOLDS_SECRET = "The file holds a stored secret that can't be taken out of it, so it was not saved.";

/** In bytes. No spelling of one piece of a secret is longer. */
const LONGEST_SPELLING = 8192;

async function holdsSecret(body: Content["body"], scrub: Scrub): Promise<boolean> {
  for await (const { start, end } of slicesOf(body, LONGEST_SPELLING)) {
    const text =
      typeof body === "string" ? body.slice(start, end) : new TextDecoder().decode(body.subarray(start, end));
    if (scrub(text) !== text) return true;
  }
  return false;
}

/** Whether scrubbing the two sides of a place apart gives the same as scrubbing them together. */
function mayCutAt(place: number, text: string, scrub: Scrub): boolean {
  const before = text.slice(Math.max(0, place - LONGEST_SPELLING), place);
  const after = text.slice(place, place + LONGEST_SPELLING);
  return scrub(before) + scrub(after) === scrub(before + after);
}

/** For a text that may be megabytes. Nearly all have no secret, and those are not copied. */
export async function scrubLong(text: string, scrub: Scrub): Promise<string> {
  if (!(await holdsSecret(text, scrub))) return text;
  let [scrubbed, done] = ["", 0];
  for await (const { end, isLast } of slicesOf(text)) {
    if (!isLast && !mayCutAt(end, text, scrub)) continue;
    scrubbed += scrub(text.slice(done, end));
    done = end;
  }
  return scrubbed;
}

async function scrubLongData(data: unknown, scrub: Scrub): Promise<unknown> {
  if (!isRecord(data) || typeof data.text !== "string") return scrubData(data, scrub);
  return { ...(scrubData({ ...data, text: "" }, scrub) as object), text: await scrubLong(data.text, scrub) };
}

/** Everything in a result that a model, a script or a file could get. */
export async function scrubResult(result: SavableResult, scrub: Scrub): Promise<SavableResult> {
  const { head, text, data } = result;
  const scrubbed = {
    ...result,
    head: head && scrub(head),
    text: await scrubLong(text, scrub),
    data: await scrubLongData(data, scrub),
    response: scrubData(result.response, scrub) as SavableResult["response"],
  };
  if (!result.contents) return scrubbed;
  const contents: Content[] = [];
  for (const content of result.contents) {
    const { body } = content;
    if (typeof body === "string") contents.push({ ...content, body: await scrubLong(body, scrub) });
    else if (await holdsSecret(body, scrub))
      return { ...scrubbed, text: HOLDS_SECRET, isError: true, contents: undefined };
    else contents.push(content);
  }
  return { ...scrubbed, contents };
}
