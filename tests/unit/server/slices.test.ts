import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scrubberFor } from "@/features/integrations/server/secrets/scrub";
import { HOLDS_SECRET, scrubLong, scrubResult } from "@/features/integrations/server/secrets/scrub-result";
import { addressesIn } from "@/features/sandbox/server/results/addresses";
import { base64InSlices, decodeInSlices, encodeInSlices, gatherInSlices } from "@/server/slices";

const SLICE = 256 * 1024;
const RUNS = { seed: 14, numRuns: 25 };
/** Puts a text across the start or the end of the second slice's overlap. */
const across = (text: string) =>
  fc
    .tuple(fc.constantFrom(SLICE, SLICE + 8192), fc.integer({ min: 0, max: text.length }))
    .map(([edge, before]) => " ".repeat(edge - before) + text + " ".repeat(10_000));

it("encodes and decodes a character that lies across two slices", async () => {
  const property = fc.asyncProperty(across("😀中😀"), async (text) => {
    const bytes = await encodeInSlices(text);
    return bytes.equals(Buffer.from(text)) && (await decodeInSlices(bytes, new TextDecoder())) === text;
  });
  await fc.assert(property, RUNS);
});

it("finds a secret that lies across two slices, in a text and in a file", async () => {
  const scrub = scrubberFor([{ value: "s3cret/value", label: "{{KEY}}" }]);
  const property = fc.asyncProperty(across("s3cret%2Fvalue"), async (text) => {
    const result = { text, isError: false, data: { text }, contents: [{ body: text, extension: "txt" }] };
    const { text: shown, data, contents } = await scrubResult(result, scrub);
    expect([shown, data.text, contents[0].body].map((one) => one.trim())).toEqual(Array(3).fill("{{KEY}}"));
    const file = { ...result, contents: [{ body: Buffer.from(text), extension: "bin" }] };
    expect((await scrubResult(file, scrub)).text).toBe(HOLDS_SECRET);
  });
  await fc.assert(property, RUNS);
});

it("finds an address that lies across two slices whole, and no part of it", async () => {
  const address = "https://example.com/a/b";
  const property = fc.asyncProperty(across(address), async (text) => (await addressesIn([text])) === address);
  await fc.assert(property, RUNS);
});

it("lets other work run meanwhile", async () => {
  const order: string[] = [];
  setImmediate(() => order.push("other"));
  await encodeInSlices("a".repeat(3 * SLICE)).then(() => order.push("encoded"));
  expect(order).toEqual(["other", "encoded"]);
});

it("gathers a body into memory that threads share, and lets other work in meanwhile", async () => {
  const chunks = Array.from({ length: 20 }, (_, place) => Buffer.alloc(60_001, place));
  let wasLetIn = false;
  setImmediate(() => {
    wasLetIn = true;
  });
  const bytes = await gatherInSlices(ReadableStream.from(chunks), SharedArrayBuffer);
  expect([Buffer.concat(chunks).equals(bytes), wasLetIn]).toEqual([true, true]);
  expect(bytes.buffer).toBeInstanceOf(SharedArrayBuffer);
  expect(await gatherInSlices(null)).toHaveLength(0);
});

it.each([0, 1, SLICE, 2 * SLICE + 1])("writes %i bytes as base64, whatever the slices cut", async (size) => {
  const bytes = randomBytes(size);
  expect((await base64InSlices(bytes)) === bytes.toString("base64")).toBe(true);
});

it("scrubs a text that is full of a secret as if in one go", async () => {
  const scrub = scrubberFor([{ value: "s3cret/value", label: "{{KEY}}" }]);
  const text = "s3cret/value, or s3cret%2Fvalue\n ".repeat(SLICE / 8);
  expect((await scrubLong(text, scrub)) === scrub(text)).toBe(true);
});
