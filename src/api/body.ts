import { MAX_SKILL_BODY_BYTES } from "@/features/skills/limits";
import { AppError } from "@/lib/errors";
import { readBytes } from "@/server/read-bytes";
import { settings } from "@/server/settings";
import { slicesOf } from "@/server/slices";

const IMPORT_PATHS = ["/api/v1/import/qwenpaw", "/api/trpc/import.qwenpaw"];
const SKILL_PATHS = /^\/api\/(v1\/skills(\/[^/]*)?|trpc\/skills\.(create|upload|update))$/;

/** Far more than any request needs. Parsing and checking a million small ones would hold up fires for a second. */
const MAX_VALUES = 50_000;
const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

function limitAt(path: string): number {
  if (SKILL_PATHS.test(path)) return MAX_SKILL_BODY_BYTES;
  return IMPORT_PATHS.includes(path) ? settings().CARILLON_MAX_IMPORT_BYTES : settings().CARILLON_MAX_BODY_BYTES;
}

/** Counts what begins a value in JSON, without parsing it. */
async function checkValueCount(bytes: Buffer): Promise<void> {
  let [values, at, isInText] = [0, 0, false];
  for await (const { end } of slicesOf(bytes)) {
    for (; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) isInText = !isInText;
      else if (isInText) at += Number(byte === BACKSLASH);
      else if (byte === COMMA || byte === BRACKET || byte === BRACE) values++;
    }
    if (values > MAX_VALUES)
      throw new AppError("too_large", "errors.bodyTooManyValues", { values: { limit: MAX_VALUES } });
  }
}

export async function readBody(request: Request): Promise<string> {
  const bytes = await readBytes(request, limitAt(new URL(request.url).pathname));
  if (bytes.length > MAX_VALUES) await checkValueCount(bytes);
  return new TextDecoder().decode(bytes);
}
