import PQueue from "p-queue";
import type { Vault } from "@/features/integrations/kinds/secret/server/vault";
import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { BrowserError } from "@/server/browser/protocol";
import { type PageRequest, type PageResponse, type Rendered, render } from "@/server/browser/render";
import { cappedFetch } from "@/server/guarded-fetch";
import { isListed, portOf } from "@/server/guarded-fetch-rules";
import { settings } from "@/server/settings";
import { explainFault, Refusal } from "../errors";
import { type OutgoingRequest, statusLine } from "./send-request";

const MAX_REQUESTS = 300;
const MAX_AT_ONCE = 8;
/** All of a page's downloads together, in times the limit for one. */
const MAX_DOWNLOADS = 3;
/** Pages read with POST too, as from GraphQL. */
const METHODS = /^(GET|HEAD|OPTIONS|POST)$/;

type Wanted = Pick<OutgoingRequest, "url"> & {
  /** Added here to requests for the page's own origin, so the browser never has them. */
  headers?: Headers;
  userId: string;
  isComplete(page: Rendered): Promise<boolean>;
};

/** `refused` is why the first request that a page made in vain did fail. */
type RenderedPage = Rendered & { refused?: string };

const isPrivate = (url: URL): boolean => isListed(settings().CARILLON_ALLOWED_HOSTS, url.hostname, portOf(url));

/** Reads a page in the operator's browser, which has no network: the guarded client fetches all that it asks for. */
export async function renderPage(wanted: Wanted, vault: Vault, signal: AbortSignal): Promise<RenderedPage> {
  const { url: start, headers: own = new Headers() } = wanted;
  const limit = MAX_DOWNLOADS * settings().CARILLON_MAX_FETCH_BYTES;
  const turns = new PQueue({ concurrency: MAX_AT_ONCE });
  let [requests, bytes] = [0, 0];
  // Whether the tab shows a page of the first origin, and whether it has shown only pages of private hosts.
  let [isHome, isInside] = [true, isPrivate(start)];
  let refused: string | undefined;

  async function check({ url, method, headers, body, role }: PageRequest): Promise<void> {
    if (++requests > MAX_REQUESTS) throw new Refusal(`The page makes more than ${MAX_REQUESTS} requests.`);
    if (!METHODS.test(method)) throw new Refusal(`A page may not send ${method} requests.`);
    // Or any site could have its scripts write to the hosts that the operator has allowed.
    if (isPrivate(url) && (!isInside || (role === "frame" && method !== "GET"))) {
      throw new Refusal(`A public page may not reach ${url.host}.`);
    }
    if (url.origin === start.origin && isHome) return;
    const sent = `${[...headers.values()].join("\n")}\n${body ?? ""}`;
    if (vault.scrub(sent) !== sent) throw new Refusal(`The page would send a secret to ${url.host}.`);
    await vault.checkAddress(url, `${headers.get("cookie") ?? ""}${body ?? ""}`);
  }

  async function fetchFor(request: PageRequest, signal: AbortSignal): Promise<PageResponse> {
    const { url, method, headers, body, role } = request;
    if (bytes > limit) throw new AppError("too_large", "integrations.fetch.tooLarge", { values: sizeValues(limit) });
    if (url.origin === start.origin && isHome && role !== "frame") {
      for (const [name, value] of own) {
        headers.set(name, name === "cookie" && headers.has(name) ? `${headers.get(name)}; ${value}` : value);
      }
    }
    const init = { method, headers, body: body && new Uint8Array(body), signal, redirect: "manual" } as const;
    const response = await cappedFetch(url, init);
    const content = Buffer.from(await response.arrayBuffer());
    bytes += content.length;
    if (response.status >= 400) {
      const answer = `${url.host} answered ${statusLine(response)}.`;
      if (role === "page") throw new Refusal(answer);
      refused ??= answer;
    } else if (role === "page" && response.status < 300) {
      isHome = url.origin === start.origin;
      isInside &&= isPrivate(url);
    }
    return { status: response.status, headers: response.headers, body: content };
  }

  async function respond(request: PageRequest, signal: AbortSignal): Promise<PageResponse> {
    try {
      await check(request);
      return await turns.add(() => fetchFor(request, signal));
    } catch (error) {
      refused ??= explainFault(error, "en", vault.scrub);
      throw error;
    }
  }

  try {
    return { ...(await render({ ...wanted, respond }, signal)), refused };
  } catch (error) {
    throw error instanceof BrowserError ? new Refusal(`The browser failed. ${error.message}`) : error;
  }
}
