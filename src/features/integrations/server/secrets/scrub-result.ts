import type { SavableResult } from "@/agent/savable";
import { type Scrub, scrubData } from "./scrub";

export const HOLDS_SECRET = "The file holds a stored secret that can't be taken out of it, so it was not saved.";

/** Everything in a result that a model, a script or a file could get. */
export function scrubResult(result: SavableResult, scrub: Scrub): SavableResult {
  const { head, text, data, contents } = result;
  const scrubbed = { ...result, head: head && scrub(head), text: scrub(text), data: scrubData(data, scrub) };
  const holdsSecret = contents?.some(({ body }) => {
    const asText = typeof body === "string" ? "" : new TextDecoder().decode(body);
    return scrub(asText) !== asText;
  });
  if (holdsSecret) return { ...scrubbed, text: HOLDS_SECRET, isError: true, contents: undefined };
  return {
    ...scrubbed,
    contents: contents?.map((content) =>
      typeof content.body === "string" ? { ...content, body: scrub(content.body) } : content,
    ),
  };
}
