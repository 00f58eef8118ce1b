import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { Inbound, Listening } from "../adapter";

/** A `listen` for which being stopped in the middle of a call is no failure. */
export function stoppable<Config>(listen: Inbound<Config>["listen"]): Inbound<Config>["listen"] {
  return (config, listening) =>
    listen(config, listening).catch((error) => {
      if (!listening.signal.aborted) throw error;
    });
}

/** Lets `register` tell the service where to post, and then only waits. */
export async function holdWebhook(
  { webhookUrl, onConnected, signal }: Listening,
  register?: (url: string) => Promise<unknown>,
): Promise<void> {
  if (!webhookUrl)
    throw new Error("A webhook needs a public address. Set CARILLON_PUBLIC_URL, or choose the other mode.");
  await register?.(webhookUrl);
  onConnected();
  if (!signal.aborted) await once(signal, "abort");
}

export function isSameSecret(given: string | null, expected: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
