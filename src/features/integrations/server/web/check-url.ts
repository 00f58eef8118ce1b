import { isUtf8 } from "node:buffer";
import { createHash, webcrypto } from "node:crypto";
import type { Vault } from "@/features/integrations/kinds/secret/server/vault";
import { AppError } from "@/lib/errors";
import { hasBrowser } from "@/server/browser/browser";
import { documentFormatOf } from "@/server/documents/format";
import type { Requester } from "@/server/documents/jobs";
import { readDocument } from "@/server/documents/read";
import { asBlockedHost } from "@/server/guarded-fetch";
import { asProxyError } from "@/server/outbound/proxy-error";
import { metaOf } from "../../oauth/server/errors";
import { explainFault, Refusal } from "../errors";
import { checkPageSize, inThread } from "../reading/threads";
import type { Content, Taken } from "../watching/snapshot";
import type { Cause, Narrowing, Snapshot } from "../watching/types";
import { type FetchedPage, fetchPage } from "./fetch-page";
import { fillIn, sendFilled } from "./http-request-tool";
import { renderPage } from "./render-page";
import { type OutgoingRequest, statusLine } from "./send-request";

/** With `browser` left out, one is used if the page needs it. */
type Watched = Narrowing & { url: string; headers?: Record<string, string>; browser?: boolean };

/** `json` is the snapshot. */
export type Seen = { json: string; fingerprint: string; oldFingerprint(): Promise<string> };

/**
 * `refused` means that our own limits were in the way, which says nothing about the site. `detail` may quote the site.
 */
export type UrlCheck = { detail: string } & (
  | { state: "down" | "refused" }
  | { state: "unwatchable"; cause: Cause }
  | { state: "up"; seen?: Seen }
);

type Looker = { vault: Vault; requester: Requester; signal: AbortSignal };
/** `refused` tells of a request that the page made in vain. */
type Result = (Taken | { cause: Cause }) & { refused?: string };

/** A browser may find what is missing. */
const FOR_A_BROWSER: Cause[] = ["scripts", "selectorNoMatch", "selectorEmpty"];

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** What is seen under one scope is never compared with what is seen under another. */
export function scopeOf({ url, headers, selector, jsonPath }: Watched): string {
  return sha256(JSON.stringify([url, Object.entries(headers ?? {}).sort(), selector, jsonPath]));
}

/** Throws if it names a secret that is missing, or that may not go there. */
export function requestFor({ url, headers }: Watched, vault: Vault): OutgoingRequest {
  return fillIn({ method: "GET", url, headers }, vault);
}

export const wantsBrowser = ({ browser }: Watched, cause?: Cause): boolean =>
  hasBrowser() && (browser ?? (cause !== undefined && FOR_A_BROWSER.includes(cause)));

/** Fetches an address to tell whether it is up and, if `reads`, what it shows. */
export async function checkUrl(watched: Watched, looker: Looker, reads: boolean): Promise<UrlCheck> {
  const { vault, signal } = looker;
  let wasSent = false;
  let reply: FetchedPage | undefined;
  try {
    reply = await sendFilled({ method: "GET", url: watched.url, headers: watched.headers }, vault, signal, (filled) => {
      wasSent = true;
      return fetchPage(filled, vault, signal);
    });
    const status = vault.scrub(statusLine(reply.response));
    if (!reply.response.ok || !reads) return { state: reply.response.ok ? "up" : "down", detail: status };
    const result = await snapshotOf(watched, requestFor(watched, vault), reply, looker);
    const detail = result.refused ? `${status}. One of the page's requests failed: ${result.refused}` : status;
    if ("cause" in result) return { state: "unwatchable", detail, cause: result.cause };

    const { text, bytes, type, url, markup } = reply;
    const old = { address: watched.url, source: text ?? "", url: url.href, bytes, type, isFeed: markup === "feed" };
    const seen = {
      // Converting could reveal a secret that the first scrub did not recognise.
      json: vault.scrub(result.json),
      fingerprint: sha256(JSON.stringify([scopeOf(watched), watched.ignore, result.digest])),
      oldFingerprint: () => inThread("oldFingerprint", old, signal),
    };
    return { state: "up", detail, seen };
  } catch (error) {
    const isOverLimit = error instanceof AppError && error.code === "too_large";
    const isProxyAtFault = asProxyError(error)?.mayBeDestination === false;
    const isOurs = !wasSent || metaOf(error) || reply || isOverLimit || isProxyAtFault || asBlockedHost(error);
    return { state: isOurs ? "refused" : "down", detail: explainFault(error, "en", vault.scrub) };
  }
}

async function asFile({ selector, jsonPath }: Watched, bytes: Buffer): Promise<Result> {
  if (selector || jsonPath) return { cause: selector ? "selectorNotPage" : "jsonPathNotJson" };
  const hash = Buffer.from(await webcrypto.subtle.digest("SHA-256", new Uint8Array(bytes))).toString("hex");
  const snapshot: Snapshot = { kind: "file", bytes: bytes.length, hash };
  return { json: JSON.stringify(snapshot), digest: hash, hasGaps: false };
}

async function snapshotOf(
  watched: Watched,
  request: OutgoingRequest,
  reply: FetchedPage,
  { vault, requester, signal }: Looker,
): Promise<Result> {
  const { selector, jsonPath, ignore, browser } = watched;
  const { text, bytes, markup, wasRedirected } = reply;
  const take = (content: Omit<Content, "url">, url = reply.url.href): Promise<Result> => {
    if (markup) checkPageSize(content.source);
    const scrubbed = { ...content, source: vault.scrub(content.source), url, wasRedirected };
    return inThread("takeSnapshot", { content: scrubbed, narrowing: { selector, jsonPath, ignore } }, signal).catch(
      (error) => (error instanceof Refusal ? { cause: "tooLarge" } : Promise.reject(error)),
    );
  };

  if (text === null) {
    const reading =
      documentFormatOf(bytes) && (await readDocument(requester, { bytes, name: "", wantsText: true }, signal));
    // A scan, like a picture, can still be compared byte for byte.
    return reading && "text" in reading ? take({ format: "document", source: reading.text }) : asFile(watched, bytes);
  }
  if (browser && !hasBrowser()) return { cause: "noBrowser" };

  const plain = await take({ format: markup ?? "text", source: text });
  const cause = "cause" in plain ? plain.cause : plain.hasGaps ? "scripts" : undefined;
  if (markup !== "page" || !wantsBrowser(watched, cause)) {
    // Characters that could not be decoded all look alike.
    const isGarbled = "json" in plain && plain.json.includes("\uFFFD") && !isUtf8(bytes);
    return isGarbled ? asFile({ url: watched.url }, bytes) : plain;
  }

  const isComplete = async ({ html, url }: { html: string; url: string }): Promise<boolean> =>
    !("cause" in (await take({ format: "page", source: html }, url)));
  const { html, url, refused } = await renderPage({ ...request, userId: requester.userId, isComplete }, vault, signal);
  const rendered = await take({ format: "page", source: html, isRendered: true }, url);
  return "cause" in rendered && rendered.cause === "scripts" ? { cause: "blank", refused } : { ...rendered, refused };
}
