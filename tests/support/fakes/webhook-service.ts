import type { IncomingHttpHeaders } from "node:http";
import { serveOnLoopback } from "../net";
import { readRequest } from "./uploads";

type Json = ReturnType<typeof JSON.parse>;
/** For a multipart form, `json` is its fields. */
type Posted = { url: URL; headers: IncomingHttpHeaders; body: string; bytes: number; json: Json };
export type Answer = { status?: number; headers?: Record<string, string>; json?: unknown; text?: string };
/** `hang` and `drop` take the message as usual, and then never answer or cut the connection. */
type Fault = Answer | "hang" | "drop";

/** What the fakes of services with one address share. `handle` calls `keep` for a message that it accepts. */
export async function startWebhookService<Kept>(
  path: string,
  handle: (request: Posted, keep: (message: Kept) => void) => Answer,
) {
  const messages: Kept[] = [];
  const requests: Posted[] = [];
  const faults: Fault[] = [];
  let lasting: Fault | undefined;
  const server = await serveOnLoopback(async (request, response) => {
    const { raw, form } = await readRequest(request);
    const body = String(raw);
    const json = form ?? (await new Response(body).json().catch(() => undefined));
    if (request.method !== "POST") return void response.writeHead(405).end();
    if (!form && (!json || !request.headers["content-type"]?.startsWith("application/json")))
      return void response.writeHead(400).end();
    const url = new URL(request.url ?? "", server.url);
    const posted = { url, headers: request.headers, body, bytes: raw.length, json };
    requests.push(posted);
    const fault = faults.shift() ?? lasting;
    const answer = typeof fault === "object" ? fault : handle(posted, (message) => messages.push(message));
    if (fault === "drop") request.socket.destroy();
    else if (fault !== "hang")
      response.writeHead(answer.status ?? 200, answer.headers).end(answer.text ?? JSON.stringify(answer.json));
  });
  return {
    url: server.url + path,
    /** For CARILLON_ALLOWED_HOSTS. */
    host: `127.0.0.1:${server.port}`,
    /** Those that it accepted, in order. */
    messages,
    requests,
    failNext: (...next: Fault[]) => void faults.push(...next),
    /** With no argument, it works again. */
    failAlways(fault?: Fault) {
      lasting = fault;
    },
    stop: server.stop,
  };
}

export type FakeOptions = {
  /** Null for a service that checks no signature. */
  secret?: string | null;
  /** The clock of its rate limit, for a test that moves time. */
  now?: () => number;
};

/** Counts a call, unless there have been `limit` within the window. */
export function rateLimit(limit: number, windowMs: number, now: () => number) {
  const times: number[] = [];
  return () => {
    const isOver = times.filter((time) => time > now() - windowMs).length >= limit;
    if (!isOver) times.push(now());
    return isOver;
  };
}
