import { setImmediate } from "node:timers/promises";

// One pass over 20 MB of text holds the main thread for a tenth of a second or more. In slices, fires come between.

const SLICE = 256 * 1024;

/** A fire takes several queries, and waits out a turn for each. */
const TURN_MS = 2;

/** For a long loop. Await what it returns after each item, and others get a turn every few milliseconds. */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TURN_MS) return;
    await setImmediate();
    since = performance.now();
  };
}

export async function mapInSlices<Item, Result>(
  items: Item[],
  map: (item: Item, place: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  const pace = pacer();
  for (const [place, item] of items.entries()) {
    results.push(map(item, place));
    await pace();
  }
  return results;
}

type Slice = { start: number; end: number; isLast: boolean };

/** Whatever is no longer than `overlap` lies whole in one of them. There is always one. */
export async function* slicesOf({ length }: { length: number }, overlap = 0): AsyncGenerator<Slice> {
  for (let start = 0; ; start += SLICE) {
    const end = Math.min(length, start + SLICE + overlap);
    yield { start, end, isLast: end === length };
    if (end === length) return;
    await setImmediate();
  }
}

export async function decodeInSlices(bytes: Uint8Array, decoder: InstanceType<typeof TextDecoder>): Promise<string> {
  let text = "";
  for await (const { start, end, isLast } of slicesOf(bytes)) {
    text += decoder.decode(bytes.subarray(start, end), { stream: !isLast });
  }
  return text;
}

export async function encodeInSlices(text: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  // A character of two units is never split.
  const boundary = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  for await (const { start, end } of slicesOf(text))
    pieces.push(Buffer.from(text.slice(boundary(start), boundary(end))));
  return gatherInSlices(pieces);
}

export async function base64InSlices(bytes: Buffer): Promise<string> {
  let text = "";
  // Base64 takes three bytes at a time.
  const boundary = (at: number): number => at - (at % 3);
  for await (const { start, end, isLast } of slicesOf(bytes))
    text += bytes.toString("base64", boundary(start), isLast ? end : boundary(end));
  return text;
}

/** A whole body, copied only once. In a `SharedArrayBuffer`, a thread can be given it with no further copy. */
export async function gatherInSlices(
  body: AsyncIterable<Uint8Array> | Uint8Array[] | null,
  Memory: new (bytes: number) => ArrayBufferLike = ArrayBuffer,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body ?? []) chunks.push(chunk);
  const bytes = Buffer.from(new Memory(chunks.reduce((sum, { length }) => sum + length, 0)));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    if ((filled % SLICE) + chunk.length >= SLICE) await setImmediate();
    filled += chunk.length;
  }
  return bytes;
}
