import fc from "fast-check";
import { expect, it } from "vitest";
import { scrubberFor } from "@/features/integrations/server/secrets/scrub";

const scrubbing = (value: string) => scrubberFor([{ value, label: "█" }]);
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const base64 = (text: string) => Buffer.from(text).toString("base64");
const values = fc.string({ unit: fc.constantFrom(..."aZ09nu -_+/=&%\"'<\\.$é密😀"), minLength: 6, maxLength: 40 });

it.each<[string, (value: string) => string]>([
  ["as it is", (value) => value],
  ["URL-encoded", encodeURIComponent],
  ["URL-encoded twice", (value) => encodeURIComponent(encodeURIComponent(value))],
  ["in a form", (value) => new URLSearchParams({ k: value }).toString().slice(2)],
  ["in JSON", json],
  ["in JSON twice", (value) => json(json(value))],
  [
    "in strict JSON",
    (value) =>
      json(value)
        .replaceAll("/", "\\/")
        .replace(/[^ -~]|[<&]/g, unicodeEscape),
  ],
  ["in HTML", (value) => value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("'", "&#39;")],
  ["in base64", base64],
  ["in base64url", (value) => Buffer.from(value).toString("base64url")],
  ["in URL-encoded base64", (value) => encodeURIComponent(base64(value))],
])("hides a value %s", (_name, encode) => {
  const hidden = (value: string) => expect(scrubbing(value)(`(${encode(value)})`)).toMatch(/^\(█\)$/);
  fc.assert(
    fc.property(values, (value) => void hidden(value)),
    { seed: 1, numRuns: 40 },
  );
});

it.each(["", "u:", "me:", "bob:"])("hides a value inside the base64 of a text that starts with %j", (before) => {
  const [head = "", tail = ""] = scrubbing("ghp_0123456789abcdef")(base64(`${before}ghp_0123456789abcdef!`)).split("█");
  expect(head.length).toBeLessThanOrEqual(base64(before).length);
  expect(tail.length).toBeLessThanOrEqual(5);
});

it("hides a token without its scheme, a long value, and the longer of two that overlap", () => {
  expect(scrubbing("Bearer abcdef123")("bad token abcdef123")).toBe("bad token █");
  const long = Array.from({ length: 1000 }, (_, index) => `${index}密`).join("");
  expect(scrubbing(long)(json(long))).toMatch(/^█+$/);
  const both = scrubberFor([
    { value: "abcdef", label: "short" },
    { value: "abcdefghi", label: "long" },
  ]);
  expect(both("abcdefghi abcdef other")).toBe("long short other");
});
