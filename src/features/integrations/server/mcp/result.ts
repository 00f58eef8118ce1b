import { isDeepStrictEqual } from "node:util";
import type { CallToolResult } from "@ai-sdk/mcp";
import { z } from "zod";
import { clip, PART_CHARS } from "../paging";
import type { Scrub } from "../secrets/scrub";

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  uri: z.string().optional(),
  resource: z.object({ uri: z.string(), text: z.string().optional() }).optional(),
});

function blockText(block: unknown): string {
  const { data } = blockSchema.safeParse(block);
  if (!data) return "[A part that could not be read is left out]";
  const { type, text, name, description, uri, resource } = data;
  const pointer = [name, uri, description].filter(Boolean).join(", ");
  const leftOut = [resource?.uri, "left out, since it is not text"].filter(Boolean).join(", ");
  return text ?? resource?.text ?? `[${type}: ${pointer || leftOut}]`;
}

/** Servers are advised to repeat their data as text. Some wrap a plain value as `result`. */
function repeats(text: string, data: unknown): boolean {
  if (isDeepStrictEqual({ result: text }, data)) return true;
  try {
    const said = JSON.parse(text);
    return isDeepStrictEqual(said, data) || isDeepStrictEqual({ result: said }, data);
  } catch {
    return false;
  }
}

/** A result's text, and its structured data unless the text already holds that. */
export function resultText(result: CallToolResult, hide: Scrub): string {
  const texts = Array.isArray(result.content) ? result.content.map(blockText) : [];
  const data = result.structuredContent ?? result.toolResult ?? undefined;
  const isNew = data !== undefined && !texts.some((text) => repeats(text, data));
  const parts = [texts.join("\n\n"), isNew ? JSON.stringify(data) : ""].filter(Boolean).map(hide);
  // So that a cut falls in the longer of the two, and takes neither away whole.
  if (parts.join("").length > PART_CHARS) parts.sort((a, b) => a.length - b.length);
  return clip(parts.join("\n\n")) || "It returned nothing.";
}
