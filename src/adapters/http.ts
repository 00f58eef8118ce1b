import { asBlockedHost } from "@/server/guarded-fetch";
import { asProxyError } from "@/server/outbound/proxy-error";
import { type Answer, guardedRequest } from "@/server/outbound/request";
import { settings } from "@/server/settings";
import type { SendOutcome } from "./adapter";
import { secretsInUrl, toDetail } from "./error-detail";

export type Failure = Exclude<SendOutcome, { status: "sent" }>;

export type Call = {
  url: string;
  /** A string is JSON, and the rest name their own type. Without it, the request is a GET. */
  body?: string | URLSearchParams | Blob;
  /** In place of POST. */
  method?: "PATCH";
  headers?: Record<string, string>;
  /** Kept out of every `detail`, as the address and the `authorization` header always are. */
  secrets?: (string | undefined)[];
  /** For a long poll. Otherwise it is the instance's limit for one fetch. */
  timeoutMs?: number;
  /** Sending it twice does no harm, so it may use a connection that was kept open. */
  isRepeatable?: boolean;
};

/** The `body` of a call that is JSON unless it is a form. */
export function bodyOf(fields: object | undefined): Call["body"] {
  return fields instanceof Blob || fields instanceof URLSearchParams ? fields : fields && JSON.stringify(fields);
}

export type Reply = {
  status: number;
  headers: Headers;
  /** Null if it broke off or was too large. */
  text: string | null;
  /** Empty unless the body is a JSON object. */
  json: Record<string, unknown>;
};

export const JSON_TYPE = "application/json; charset=utf-8";
const FORM_TYPE = "application/x-www-form-urlencoded;charset=UTF-8";
const MAX_REPLY_BYTES = 2_000_000;
const BEFORE_SENDING = /^(UND_ERR_CONNECT_TIMEOUT|ERR_TLS_|ERR_SSL_WRONG|UNABLE_TO_)|CERT|HANDSHAKE/;

export async function readReply(response: Answer): Promise<Reply> {
  const reply: Reply = { status: response.status, headers: response.headers, text: null, json: {} };
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) return reply;
      chunks.push(chunk);
    }
    reply.text = Buffer.concat(chunks).toString();
    return reply.text === "" ? reply : { ...reply, json: { ...JSON.parse(reply.text) } };
  } catch {
    return reply;
  }
}

function rootCause(error: unknown): NodeJS.ErrnoException {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return new Error(String(error));
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}

export function failureOfError(error: unknown): Failure {
  const blocked = asBlockedHost(error);
  if (blocked) return { status: "permanent", detail: blocked.message };
  const ofProxy = asProxyError(error);
  if (ofProxy?.fault === "unchecked") return { status: "permanent", detail: ofProxy.message };
  if (ofProxy) return { status: "retry", detail: ofProxy.message, affectsAll: true };
  const { syscall, code, message } = rootCause(error);
  // Fetch refuses the ports of other protocols.
  if (message === "bad port") return { status: "permanent", detail: "That port cannot be used for HTTP." };
  const neverLeft =
    syscall === "connect" ||
    syscall === "getaddrinfo" ||
    BEFORE_SENDING.test(String(code)) ||
    message.includes("before secure TLS connection");
  return neverLeft ? { status: "retry", detail: message, affectsAll: true } : { status: "unknown", detail: message };
}

/** The wait that a reply's `Retry-After` asks for, in seconds or as a date. */
export function retryAfterMs({ headers }: Reply): number | undefined {
  const header = headers.get("retry-after");
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait)) : undefined;
}

export function failureOfReply(reply: Reply): Failure {
  const { status, text } = reply;
  const words = text?.trimStart().startsWith("<") ? "" : text?.trim();
  const detail = words ? `HTTP ${status}: ${words}` : `HTTP ${status}`;
  if (status === 408 || status === 429 || status >= 500)
    return { status: "retry", detail, afterMs: retryAfterMs(reply) };
  if (status >= 400) return { status: "permanent", detail };
  if (status >= 300) return { status: "permanent", detail: `HTTP ${status}. Redirects are not followed.` };
  if (text === null) return { status: "unknown", detail: `HTTP ${status}, with an answer that could not be read.` };
  return { status: "permanent", detail: `The answer did not confirm the message. ${detail}` };
}

async function exchange(call: Call, signal: AbortSignal): Promise<Reply | Failure> {
  const { url, body, headers, timeoutMs } = call;
  if (signal.aborted) return { status: "retry", detail: "Stopped before sending." };
  const limitMs = timeoutMs ?? settings().CARILLON_MAX_FETCH_SECONDS * 1000;
  const limited = new AbortController();
  const stop = (): void => limited.abort(new Error("No answer came in time."));
  const timer = setTimeout(stop, limitMs);
  signal.addEventListener("abort", stop);
  const type = body instanceof Blob ? undefined : { "content-type": typeof body === "object" ? FORM_TYPE : JSON_TYPE };
  // A kept connection may have been closed by the other side, which would leave the outcome unknown.
  const all = { ...type, ...(!call.isRepeatable && { connection: "close" }), ...headers };
  try {
    if (!URL.canParse(url) || Object.values(all).some((value) => /[^ -~]/.test(value))) {
      return { status: "permanent", detail: "The address or a credential holds characters that cannot be sent." };
    }
    const method = call.method ?? (body === undefined ? "GET" : "POST");
    const sent = body instanceof URLSearchParams ? String(body) : body;
    return await readReply(await guardedRequest(url, { method, body: sent, headers: all, signal: limited.signal }));
  } catch (error) {
    return failureOfError(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}

/**
 * Makes a call and never throws for what the network does. `judge` reads any reply, whatever its status. One that it
 * does not recognise is a failure, told by its status alone.
 */
export async function post<Verdict extends { status: string }>(
  call: Call,
  signal: AbortSignal,
  judge: (reply: Reply) => Verdict | Failure | undefined,
): Promise<Verdict | Failure> {
  const answer = await exchange(call, signal);
  const outcome = "json" in answer ? (judge(answer) ?? failureOfReply(answer)) : answer;
  return "detail" in outcome ? withoutSecrets(call, outcome) : outcome;
}

export function withoutSecrets<Fault extends { detail: string }>(call: Call, fault: Fault): Fault {
  const secrets = [...secretsInUrl(call.url), call.headers?.authorization?.split(" ").at(-1), ...(call.secrets ?? [])];
  return { ...fault, detail: toDetail(fault.detail, secrets) };
}
