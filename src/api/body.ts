import type { MessageKey } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { settings } from "@/server/settings";

const IMPORT_PATHS = ["/api/v1/import/qwenpaw", "/api/trpc/import.qwenpaw"];

export async function readBody(request: Request): Promise<string> {
  const isImport = IMPORT_PATHS.includes(new URL(request.url).pathname);
  const limit = isImport ? settings().CARILLON_MAX_IMPORT_BYTES : settings().CARILLON_MAX_BODY_BYTES;
  return new TextDecoder().decode(await readBytes(request, limit));
}

/** Refuses the body as soon as it is over the limit. */
export async function readBytes(
  { body, headers }: Request,
  limit: number,
  tooLarge: MessageKey = "errors.bodyTooLarge",
): Promise<Uint8Array> {
  const checkSize = (bytes: number): void => {
    if (bytes > limit) throw new AppError("too_large", tooLarge, { values: sizeValues(limit) });
  };
  checkSize(Number(headers.get("content-length")));
  if (!body) return new Uint8Array();
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = body.getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      size += read.value.length;
      checkSize(size);
      chunks.push(read.value);
    }
  } finally {
    reader.releaseLock();
  }
  return Buffer.concat(chunks);
}
