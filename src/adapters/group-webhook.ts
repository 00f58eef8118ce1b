import { z } from "zod";
import { failsWith, lineSchema } from "@/lib/schemas";
import type { SendOutcome } from "./adapter";
import type { Reply } from "./http";

// What the channels that post to one address share.

export const urlSchema = lineSchema
  .max(4096)
  .refine((url) => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url), failsWith("integrations.errors.webUrl"))
  .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, failsWith("integrations.errors.userInUrl"));
export const signedUrlSchema = z.strictObject({ url: urlSchema, secret: lineSchema.max(1000).optional() });

/**
 * For a service that answers HTTP 200 with a code, where 0 is success. `retryable` gives the wait for each such fault.
 */
export function judgeCode(
  { status }: Reply,
  { code, words }: { code: unknown; words: unknown },
  retryable: Record<number, number | undefined>,
): SendOutcome | undefined {
  if (typeof code !== "number" || status === 429 || status >= 500) return undefined;
  if (code === 0) return status < 300 ? { status: "sent" } : undefined;
  const detail = typeof words === "string" ? `${code}: ${words}` : String(code);
  if (!(code in retryable)) return { status: "permanent", detail };
  const afterMs = retryable[code];
  return { status: "retry", detail, afterMs, ...(afterMs && { affectsAll: true }) };
}
