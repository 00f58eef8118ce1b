import { AppError } from "@/lib/errors";
import { dispatcherFor, loadUndici } from "./dispatcher";

type Asked = { method: string; headers: Record<string, string>; body?: string | Blob; signal: AbortSignal };

/** The parts of a `Response` that say what was answered. */
export type Answer = { status: number; headers: Headers; body: object | null };

const load = () => Promise.all([loadUndici(), import("undici/lib/web/fetch/constants.js")]);
let loaded: ReturnType<typeof load> | undefined;

/**
 * As `guardedFetch` with the same guard and proxy, at a third of its cost, since it makes no web streams. It follows no
 * redirect and asks for no compression. Read the body to its end, or break off.
 */
export async function guardedRequest(address: string, { method, headers, body, signal }: Asked): Promise<Answer> {
  loaded ??= load();
  const [undici, { default: constants }] = await loaded;
  const url = new URL(address);
  if (!/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new AppError("invalid", "integrations.fetch.notWeb");
  // In the words of `fetch`, which refuses the ports of other protocols.
  if (constants.badPortsSet.has(url.port)) throw new Error("bad port");

  const answer = await undici.request(url, {
    method,
    headers: { accept: "*/*", "user-agent": "undici", ...headers },
    body: body as string | undefined,
    signal,
    dispatcher: dispatcherFor(undici, "member"),
  });
  const given = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status: answer.statusCode, headers: new Headers(given), body: answer.body };
}
