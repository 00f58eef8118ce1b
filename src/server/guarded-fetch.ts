import { Blob } from "node:buffer";
import { ENDED } from "@/lib/ended";
import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { dispatcherFor, loadUndici } from "./outbound/dispatcher";
import { asBlockedHost } from "./outbound/guard";
import { asProxyError } from "./outbound/proxy-error";
import { settings } from "./settings";

export { asBlockedHost, guardedLookup } from "./outbound/guard";

/** For every URL that a member or a model supplies. Each connection is checked, and so each redirect. */
export const guardedFetch: typeof fetch = async (input, init) => {
  // The package's fetch does not know Node's own Request and FormData, so it is given their parts.
  const request = new Request(input, { ...init, signal: null });
  if (!/^https?:/.test(request.url)) throw new AppError("invalid", "integrations.fetch.notWeb");
  const undici = await loadUndici();
  try {
    const response = await undici.fetch(request.url, {
      method: request.method,
      headers: [...request.headers],
      // A Blob may be large, and needs no copy.
      body:
        init?.body instanceof Blob
          ? init.body
          : request.body && new Blob([new Uint8Array(await request.arrayBuffer())]),
      redirect: request.redirect,
      signal: init?.signal ?? (input instanceof Request ? input.signal : null),
      dispatcher: dispatcherFor(undici, "member"),
    });
    return response as unknown as Response;
  } catch (error) {
    throw asBlockedHost(error) ?? asProxyError(error) ?? error;
  }
};

/** For the model that the operator set: with no guard, and no limit on how long its server may be silent. */
export const operatorFetch: typeof fetch = async (url, init) => {
  const undici = await loadUndici();
  const options = { ...(init as object), dispatcher: dispatcherFor(undici, "operator") };
  try {
    return (await undici.fetch(url as string, options)) as unknown as Response;
  } catch (error) {
    throw asProxyError(error) ?? error;
  }
};

/** Runs `work` with a signal that aborts with `signal`, or at the time limit for one fetch. */
export async function withinFetchTime<Result>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const seconds = settings().CARILLON_MAX_FETCH_SECONDS;
  const limited = new AbortController();
  const passOn = (): void => limited.abort(signal?.reason);
  const tooSlow = (): AppError => new AppError("invalid", "integrations.fetch.tooSlow", { values: { seconds } });
  const timer = setTimeout(() => limited.abort(tooSlow()), seconds * 1000);
  signal?.addEventListener("abort", passOn);
  try {
    return await new Promise<Result>((resolve, reject) => {
      limited.signal.addEventListener("abort", () => reject(limited.signal.reason));
      work(limited.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", passOn);
    // Ends whatever `work` left open, such as a body that it did not read.
    limited.abort(ENDED);
  }
}

/** Throws once the chunks that it has been given pass the size limit for one fetch. */
export function fetchedBytesCounter(): (chunk: Uint8Array) => void {
  const limit = settings().CARILLON_MAX_FETCH_BYTES;
  let bytes = 0;
  return (chunk) => {
    bytes += chunk.length;
    if (bytes > limit) throw new AppError("too_large", "integrations.fetch.tooLarge", { values: sizeValues(limit) });
  };
}

/** `guardedFetch`, with a body that fails once it passes the size limit, counted after decompression. */
export const cappedFetch: typeof fetch = async (input, init) => {
  const response = await guardedFetch(input, init);
  if (!response.body) return response;
  const count = fetchedBytesCounter();
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      count(chunk);
      stream.enqueue(chunk);
    },
  });
  // A server may send a status that the constructor would refuse.
  return Object.defineProperties(new Response(response.body.pipeThrough(counter), { headers: response.headers }), {
    status: { value: response.status },
    statusText: { value: response.statusText },
    ok: { value: response.ok },
    url: { value: response.url },
  });
};
