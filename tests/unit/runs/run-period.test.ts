import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, it } from "vitest";
import { bucketEdges, resolvePeriod } from "@/features/runs/period";

const ZONES = ["UTC", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"];
const dateOf = (day: number) => DateTime.utc(2024, 1, 1).plus({ days: day }).toISODate();

it("divides exactly the chosen days, or their last 92, whatever the clock does", () => {
  const lengths = fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 200 }));
  fc.assert(
    fc.property(fc.constantFrom(...ZONES), fc.nat(365), lengths, (zone, first, days) => {
      const localDate = (instant: number) => DateTime.fromMillis(instant, { zone }).toISODate();
      const period = resolvePeriod({ from: dateOf(first), to: dateOf(first + days - 1) }, zone);
      const edges = bucketEdges(period, zone, new Date(0)).edges.map(Number);
      const charted = first + Math.max(0, days - 92);

      expect([edges[0] - 1, edges[0]].map(localDate)).toEqual([charted - 1, charted].map(dateOf));
      expect([edges.at(-1) - 1, edges.at(-1)].map(localDate)).toEqual([first + days - 1, first + days].map(dateOf));
      expect(edges.at(-1) - 1).toBe(+period.end);
      expect(edges.every((edge, index) => index === 0 || edge > edges[index - 1])).toBe(true);
    }),
    {
      seed: 1,
      numRuns: 300,
      // Midnight is skipped in Santiago, and half an hour is repeated on Lord Howe Island.
      examples: [
        ["America/Santiago", 251, 1],
        ["Australia/Lord_Howe", 97, 1],
      ],
    },
  );
});

it("covers the last 14 days when no dates are chosen", () => {
  const { unit, edges } = bucketEdges({}, "Asia/Tokyo", new Date("2024-03-14T16:00Z"));
  expect([unit, edges[0], edges.at(-1)]).toEqual(["day", new Date("2024-03-01T15:00Z"), new Date("2024-03-15T15:00Z")]);
});
