import fc from "fast-check";
import { expect, it } from "vitest";
import { invitationIn, refusalIn, safePath } from "@/features/accounts/rules";

it.each(["/", "/w/team/tasks", "/w/team/runs?status=failed&q=a%20b#top"])("goes on to %s", (path) => {
  expect(safePath(path)).toBe(path);
});

it.each([
  ["https://example.org/"],
  ["//example.org"],
  ["/\\example.org"],
  ["/\t/example.org"],
  ["/.//example.org"],
  ["javascript:void 0"],
  ["//"],
  [["/a", "/b"]],
  [undefined],
])("goes home instead of to %j", (next) => {
  expect(safePath(next)).toBe("/");
});

it("never leaves the site, whatever `next` is made of", () => {
  const piece = fc.constantFrom("/", "\\", ".", "..", "%2e", "%2f", "\t", "\n", " ", "@", ":", "?", "#", "example.org");
  const site = "https://carillon.example.com";
  fc.assert(
    fc.property(fc.array(piece), (pieces) => new URL(safePath(`/${pieces.join("")}`), site).origin === site),
    { seed: 1, numRuns: 5000 },
  );
});

it("finds an invitation only in its own page's path", () => {
  expect(["/invite/a-B_1", "/invite/a?x", "/w/invite/a", "/invite/"].map(invitationIn)).toEqual([
    "a-B_1",
    "a",
    undefined,
    undefined,
  ]);
});

it("never shows an address's own words as a refusal", () => {
  expect(["email_taken", "OAuthCallbackError", "Call this number", null].map(refusalIn)).toEqual([
    "email_taken",
    "provider_refused",
    "provider_failed",
    undefined,
  ]);
});
