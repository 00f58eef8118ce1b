import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@/lib/schemas";
import { ApiError, CliError, UnreachableError, UsageError } from "./errors";
import { routeTo } from "./proxy";
import type { Login } from "./saved-login";

/** A service's result as it arrives: instants are strings. */
type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Wire<Value[Key]> }
    : Value;

type Query = Record<string, string | number | boolean | null | undefined>;
type Headers = Record<string, string>;

/** Paths are under /api/v1. Pass an id through `encodeURIComponent`. A refusal is thrown as an `ApiError`. */
export type Client = {
  url: string;
  get<Result>(path: string, query?: Query): Promise<Wire<Result>>;
  /** Every page of a list. */
  list<Item>(path: string, query?: Query): Promise<Wire<Item>[]>;
  post<Result>(path: string, body?: unknown, headers?: Headers): Promise<Wire<Result>>;
  patch<Result>(path: string, body: unknown): Promise<Wire<Result>>;
  delete<Result>(path: string): Promise<Wire<Result>>;
};

/** A larger page would keep the server from its fires for too long. */
const PAGE_SIZE = 250;
const MAX_WAIT_SECONDS = 60;
const PATIENCE_SECONDS = 120;

export function createClient({ url, key }: Login): Client {
  if (!/^[ -~]+$/.test(key)) throw new UsageError("That API key has a character that no key has. Copy it again.");

  async function call<Result>(method: string, path: string, body?: unknown, headers?: Headers): Promise<Result> {
    const attempt = (): Promise<Result> =>
      send(method, new URL(`${url}/api/v1${path}`), body, { authorization: `Bearer ${key}`, ...headers });
    try {
      return await attempt();
    } catch (error) {
      // A large `apply` can use up the key's requests for this minute. A refused request did nothing.
      const seconds = error instanceof ApiError && error.status === 429 && error.retryAfterSeconds;
      if (!seconds || seconds > MAX_WAIT_SECONDS) throw error;
      console.error(`The server asks for a pause. Trying again in ${seconds} s.`);
      await sleep(seconds * 1000);
      return attempt();
    }
  }

  return {
    url,
    get: (path, query) => call("GET", withQuery(path, query)),
    post: (path, body, headers) => call("POST", path, body, headers),
    patch: (path, body) => call("PATCH", path, body),
    delete: (path) => call("DELETE", path),
    async list<Item>(path: string, query?: Query) {
      const items: Wire<Item>[] = [];
      let cursor: string | null = null;
      do {
        const page: Page<Wire<Item>> = await call("GET", withQuery(path, { limit: PAGE_SIZE, ...query, cursor }));
        items.push(...page.items);
        cursor = page.nextCursor;
      } while (cursor);
      return items;
    },
  };
}

function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function send<Result>(method: string, url: URL, body?: unknown, headers?: Headers): Promise<Result> {
  const { response, content } = await exchange(method, url, body, headers).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof CliError) throw error;
    const cause = error.code ?? error.message;
    throw new UnreachableError(
      `Can't reach Carillon at ${url.origin} (${cause}). Check that it is running, and the address.`,
    );
  });
  const status = response.statusCode ?? 0;
  if (response.headers.location && status >= 300)
    throw new CliError(`${url.origin} redirects to ${response.headers.location}. Use that server's address.`);
  if (status === 407)
    throw new UnreachableError("The proxy asks for a valid user name and password in HTTP_PROXY (HTTP 407).");
  if (status === 413 && !content.startsWith("{"))
    throw new ApiError(`A proxy in front of ${url.origin} refused the request as too large.`, status);

  const answer = parseObject(content);
  if (answer && status < 300) return answer as Result;
  if (answer?.message)
    throw new ApiError(answer.message, status, answer.field, Number(response.headers["retry-after"]));
  throw new UnreachableError(
    `${url.origin} answered ${status}, but not as Carillon. Check that it is running, and the address.`,
  );
}

function parseObject(content: string): { message?: string; field?: string } | undefined {
  try {
    return JSON.parse(content) ?? {};
  } catch {
    return undefined;
  }
}

/** Not `fetch`, which takes longer to load than a whole command takes to run. */
async function exchange(
  method: string,
  url: URL,
  body: unknown,
  headers?: Headers,
): Promise<{ response: IncomingMessage; content: string }> {
  const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  const route = await routeTo(url);
  return new Promise((resolve, reject) => {
    const options = { ...route, method, headers: { "content-type": "application/json", ...headers, ...route.headers } };
    const outgoing = request(url, { ...options, timeout: PATIENCE_SECONDS * 1000 }, (response) =>
      text(response).then((content) => resolve({ response, content }), reject),
    );
    outgoing.on("timeout", () => outgoing.destroy(new Error(`no answer in ${PATIENCE_SECONDS} s`)));
    outgoing.on("error", reject).end(JSON.stringify(body));
  });
}
