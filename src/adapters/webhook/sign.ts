import { createHmac } from "node:crypto";
import { setImmediate } from "node:timers/promises";

const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=|[A-Za-z\d+/]{4})$/;

/**
 * A standard secret is `whsec_` and the key in base64. Any other is the key itself. The standard's libraries also
 * decode base64 that has no prefix, so such a secret signs both ways.
 */
export function keysOf(secret: string): Buffer[] {
  const encoded = secret.replace(/^whsec_/, "");
  const [raw, decoded] = [Buffer.from(secret), Buffer.from(encoded, "base64")];
  if (encoded === secret) return BASE64.test(secret) ? [raw, decoded] : [raw];
  return BASE64.test(encoded.padEnd(Math.ceil(encoded.length / 4) * 4, "=")) ? [decoded] : [raw];
}

/** The headers of Standard Webhooks. */
export async function headersFor(
  id: string,
  body: string | Blob,
  secret: string | undefined,
): Promise<Record<string, string>> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp };
  if (!secret) return headers;
  const hmacs = keysOf(secret).map((key) => createHmac("sha256", key).update(`${id}.${timestamp}.`));
  if (typeof body === "string") for (const hmac of hmacs) hmac.update(body);
  else {
    for await (const chunk of body.stream() as unknown as AsyncIterable<Uint8Array>) {
      for (const hmac of hmacs) hmac.update(chunk);
      // A body with files is large, and must delay no fire.
      await setImmediate();
    }
  }
  const signatures = hmacs.map((hmac) => `v1,${hmac.digest("base64")}`);
  return { ...headers, "webhook-signature": signatures.join(" ") };
}
