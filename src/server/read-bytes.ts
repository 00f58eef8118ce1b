import type { MessageKey } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { gatherInSlices } from "./slices";

/** Refuses the body as soon as it is over the limit. */
export async function readBytes(
  { body, headers }: Request | Response,
  limit: number,
  tooLarge: MessageKey = "errors.bodyTooLarge",
): Promise<Buffer> {
  const checkSize = (bytes: number): void => {
    if (bytes > limit) throw new AppError("too_large", tooLarge, { values: sizeValues(limit) });
  };
  checkSize(Number(headers.get("content-length")));
  if (!body) return Buffer.alloc(0);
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
  return gatherInSlices(chunks);
}
