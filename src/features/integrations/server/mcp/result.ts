import { isDeepStrictEqual } from "node:util";
import type { CallToolResult } from "@ai-sdk/mcp";
import mime from "mime";
import { z } from "zod";
import { type Content, goesToFile, type SavableResult } from "@/agent/savable";

/** Beside a file or data, a text up to this long is only a caption, and is shown and not saved. */
const MAX_CAPTION_CHARS = 2000;
const MAX_BINARY_FILES = 10;

const optionalText = z.string().optional();
const blockSchema = z.object({
  type: z.string(),
  text: optionalText,
  name: optionalText,
  description: optionalText,
  uri: optionalText,
  data: optionalText,
  mimeType: optionalText,
  resource: z.object({ uri: z.string(), text: optionalText, blob: optionalText, mimeType: optionalText }).optional(),
});

function readBlock(block: unknown): { text: string; binary?: Content } {
  const { data: known } = blockSchema.safeParse(block);
  if (!known) return { text: "[A part that could not be read is left out]" };
  const { type, text, name, description, uri, data, mimeType, resource } = known;
  const base64 = data ?? resource?.blob;
  if (base64 === undefined) {
    return { text: text ?? resource?.text ?? `[${type}: ${[name, uri, description].filter(Boolean).join(", ")}]` };
  }
  const body = Buffer.from(base64, "base64");
  const extension = mime.getExtension(mimeType ?? resource?.mimeType ?? "")?.replace(/\W/g, "") ?? "bin";
  const about = [resource?.uri, `${body.length} bytes, not text`].filter(Boolean).join(", ");
  return { text: `[${type}: ${about}]`, binary: { body, extension } };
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

const asContent = (body: string): Content => ({ body, extension: /^\s*[[{]\s*["[{]/.test(body) ? "json" : "txt" });

/** Its text, and its structured data unless the text already holds that. Nothing in it has been scrubbed. */
export function readResult(result: CallToolResult, input: { save_to?: unknown }): SavableResult {
  const blocks = Array.isArray(result.content) ? result.content.map(readBlock) : [];
  const texts = blocks.map((block) => block.text);
  const structuredContent = result.structuredContent ?? result.toolResult ?? undefined;
  const repeated = structuredContent === undefined ? "" : texts.find((text) => repeats(text, structuredContent));
  const json = repeated ?? JSON.stringify(structuredContent);
  const said = texts.join("\n\n");
  const text = [said, repeated === undefined && json].filter(Boolean).join("\n\n");
  const whole = { text: text || "It returned nothing.", isError: result.isError === true };
  const data = { text: said, ...(structuredContent !== undefined && { structuredContent }) };

  const binaries = blocks.flatMap(({ binary }) => binary ?? []);
  if (binaries.length === 0 && !goesToFile(text, whole.isError ? {} : input)) return { ...whole, data };
  // Each file holds one thing, so that code can parse it.
  const contents = [...binaries.slice(0, MAX_BINARY_FILES), ...(json ? [asContent(json)] : [])];
  const words = texts.filter((one) => one !== repeated).join("\n\n");
  if (contents.length === 0 || words.length > MAX_CAPTION_CHARS) contents.push(asContent(words));
  const leftOut = binaries.length > MAX_BINARY_FILES && `[Only the first ${MAX_BINARY_FILES} files are saved.]`;
  const caption = contents.at(-1)?.body !== words && words;
  const head = [caption, leftOut].filter(Boolean).join("\n\n");
  return { ...whole, head, text: caption ? json : whole.text, data, contents };
}
