import fc from "fast-check";
import { expect, it } from "vitest";
import { linkAttemptIn, retryDelayMs } from "@/features/bots/rules";

it.for([
  "link 1234 5678 9012",
  "/link 123456789012",
  "  LINK: 1234-5678-9012.\n",
  "`link 1234 5678 9012`",
  "／ｌｉｎｋ　１２３４　５６７８　９０１２",
  "绑定：1234 5678 9012。",
  "1234\u00a05678\u200b9012",
])("reads the code in %j", (text) => {
  expect(linkAttemptIn(text)?.code).toBe("123456789012");
});

it.for(["link", "link 2", "Link these two pages", "call 1234 5678 9012", "2027-01-05", ""])(
  "leaves %j to the agent",
  (text) => {
    expect(linkAttemptIn(text)).toBeNull();
  },
);

it("is certain of an attempt only when it says so", () => {
  const certain = ["/link", "link 1234 5678 901", "123456789012"].map((text) => linkAttemptIn(text).isCertain);
  expect(certain).toEqual([true, true, false]);
});

it("waits longer after each failure, but never more than a minute", () => {
  const chance = fc.double({ min: 0, max: 1, noNaN: true });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5000 }), chance, (failures, luck) => {
      const delay = retryDelayMs(failures, luck);
      expect(delay).toBeGreaterThanOrEqual(Math.max(500, retryDelayMs(failures - 1, luck)));
      expect(delay).toBeLessThanOrEqual(60_000);
    }),
    { seed: 6 },
  );
});
