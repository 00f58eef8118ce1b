import { MIMEType } from "node:util";
import type { Vault } from "@/features/integrations/kinds/secret/server/vault";
import { documentFormatOf } from "@/server/documents/format";
import { fetchedBytesCounter, guardedFetch, withinFetchTime } from "@/server/guarded-fetch";
import { decodeInSlices, gatherInSlices } from "@/server/slices";
import { Refusal } from "../errors";
import { newCookies } from "./cookies";

export type OutgoingRequest = {
  method: string;
  url: URL;
  headers: Headers;
  body?: string;
  /** The headers that stay behind when a redirect leaves the origin. */
  confidential?: string[];
  /** Where a reply that is no redirect sends its reader all the same. */
  forwardsTo?(reply: Reply, signal: AbortSignal): Promise<URL | null>;
};

/** `text` is null for a body that is not text. */
export type Reply = {
  response: Response;
  url: URL;
  type: string;
  bytes: Buffer;
  text: string | null;
  setsNewCookie: boolean;
};

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const BINARY_TYPE = /^(image|audio|video|font)\/(?!.*\+xml)|^application\/(pdf|zip|gzip)$/;
const BYTE_ORDER_MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };
const DECLARED_CHARSET = /<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)/i;

export const isReading = (method: string): boolean => method === "GET" || method === "HEAD";

const percentByte = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;

function orNull<Value>(make: () => Value): Value | null {
  try {
    return make();
  } catch {
    return null;
  }
}

async function decode(bytes: Buffer, type: MIMEType | null): Promise<string | null> {
  if (documentFormatOf(bytes) || (bytes.length > 0 && BINARY_TYPE.test(type?.essence ?? ""))) return null;
  const start = bytes.toString("hex", 0, 3);
  const isMarkup = !type || /html|xml/.test(type.subtype);
  const labels = [
    Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1],
    type?.params.get("charset"),
    isMarkup && DECLARED_CHARSET.exec(bytes.toString("latin1", 0, 4096))?.[1],
  ];
  const decoder = labels.map((label) => label && orNull(() => new TextDecoder(label))).find(Boolean);
  const text = await decodeInSlices(bytes, decoder || new TextDecoder());
  return text.slice(0, 4096).includes("\0") ? null : text;
}

async function read(response: Response, url: URL, setsNewCookie: boolean): Promise<Reply> {
  const count = fetchedBytesCounter();
  const chunks: Uint8Array[] = [];
  for await (const chunk of response.body ?? []) {
    count(chunk);
    chunks.push(chunk);
  }
  const bytes = await gatherInSlices(chunks);
  const type = orNull(() => new MIMEType(response.headers.get("content-type") ?? ""));
  return { response, url, type: type?.essence ?? "", bytes, text: await decode(bytes, type), setsNewCookie };
}

/**
 * Sends a request within the limits for one fetch. Only GET and HEAD follow redirects: approval to write is given for
 * one host. The reply has not been scrubbed.
 */
export function sendRequest(request: OutgoingRequest, vault: Vault, runSignal: AbortSignal): Promise<Reply> {
  const { method, body, confidential = [] } = request;
  const headers = new Headers(request.headers);
  if (!headers.has("user-agent")) headers.set("user-agent", "Carillon");

  return withinFetchTime(runSignal, async (signal) => {
    const cookies = newCookies(vault.scrub);
    let { url } = request;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await guardedFetch(url, {
        method,
        headers: cookies.addedTo(headers, url),
        body,
        signal,
        redirect: "manual",
      });
      const setsNewCookie = cookies.keep(response, url);
      const location = REDIRECTS.includes(response.status) && isReading(method) && response.headers.get("location");
      // Servers send a path in Chinese as raw UTF-8, and a header is read as Latin-1.
      let next = location ? URL.parse(location.replace(/[\x80-\xff]/g, percentByte), url.href) : null;
      if (next) {
        await response.body?.cancel();
      } else {
        const reply = await read(response, url, setsNewCookie);
        next = (await request.forwardsTo?.(reply, signal)) ?? null;
        if (!next) return reply;
      }
      await vault.checkAddress(next, cookies.sentTo(next));
      if (next.origin !== url.origin) for (const name of confidential) headers.delete(name);
      url = next;
    }
    throw new Refusal(`The address redirects more than ${MAX_REDIRECTS} times.`);
  });
}

export function statusLine({ status, statusText }: Response): string {
  return `HTTP ${status} ${statusText}`.trim();
}

/** Without cookies, which can be a credential that the vault knows nothing of. */
export function plainHeaders({ headers }: Reply["response"]): Record<string, string> {
  return Object.fromEntries([...headers].filter(([name]) => name !== "set-cookie"));
}
