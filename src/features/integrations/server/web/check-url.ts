import { createHash } from "node:crypto";
import { AppError } from "@/lib/errors";
import { asBlockedHost } from "@/server/guarded-fetch";
import { explainFault } from "../errors";
import { loadIntegrations } from "../load";
import type { Lack } from "../reading/missing-content";
import { inThread } from "../reading/threads";
import { type FetchedPage, fetchPage } from "./fetch-page";
import { statusLine } from "./send-request";

/**
 * `refused` means that our own limits were in the way, which says nothing about the site. With a `lack`, the
 * fingerprint would stay the same whatever the page came to say.
 */
export type UrlCheck = { state: "up" | "down" | "refused"; detail: string; fingerprint: string; lack?: Lack | null };

const COMPARERS = { page: "comparablePage", feed: "comparableFeed", text: "comparableText" } as const;

/** Fetches an address to tell whether it is up, and whether it has changed. */
export async function checkUrl(address: string, workspaceId: string, signal: AbortSignal): Promise<UrlCheck> {
  const { vault } = await loadIntegrations(workspaceId);
  try {
    const reply = await fetchPage(new URL(address), vault, signal);
    const detail = vault.scrub(statusLine(reply.response));
    if (!reply.response.ok) return { state: "down", detail, fingerprint: "down" };
    const { content, lack } = await contentOf(reply, signal);
    const fingerprint = createHash("sha256").update(`${address}\n`).update(content).digest("hex");
    return { state: "up", detail, fingerprint, lack };
  } catch (error) {
    const isOurs = asBlockedHost(error) || (error instanceof AppError && error.code === "too_large");
    return { state: isOurs ? "refused" : "down", detail: explainFault(error, "en", vault.scrub), fingerprint: "down" };
  }
}

/** What a reader would see, so that a script's nonce or a feed's build date is no change. Failing that, every byte. */
async function contentOf(
  reply: FetchedPage,
  signal: AbortSignal,
): Promise<{ content: string | Buffer; lack?: Lack | null }> {
  const { text, bytes, markup, url, wasRedirected } = reply;
  if (text === null) return { content: bytes };
  const source = { source: text, url: url.href, wasRedirected };
  const reading = await inThread(COMPARERS[markup ?? "text"], source, signal).catch(() => null);
  // Characters that could not be decoded all look alike.
  return { content: !reading || reading.text.includes("\uFFFD") ? bytes : reading.text, lack: reading?.lack };
}
