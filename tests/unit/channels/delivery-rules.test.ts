import fc from "fast-check";
import { expect, it } from "vitest";
import { afterAttempt } from "@/features/channels/rules";

const since = new Date("2027-01-04T09:00:00Z");
const SIX_HOURS = 6 * 3_600_000;
const fresh = { partsSent: 0, parts: 1, faults: 0, since, removesDuplicates: false };

it("retries no sooner than asked, never waits past six hours, and always ends", () => {
  const waits = fc.infiniteStream(fc.option(fc.integer({ min: 0, max: 2 * 3_600_000 }), { nil: undefined, freq: 2 }));
  fc.assert(
    fc.property(waits, fc.double({ min: 0, max: 1, noNaN: true }), (asked, jitter) => {
      let [now, faults] = [since, 0];
      for (const afterMs of asked) {
        const next = afterAttempt({ ...fresh, faults }, { status: "retry", detail: "", afterMs }, now, jitter);
        if (next.status !== "pending") {
          expect(next.status).toBe("failed");
          expect(+now + (afterMs ?? 0)).toBeGreaterThanOrEqual(+since + SIX_HOURS);
          return;
        }
        expect(+next.availableAt).toBeGreaterThanOrEqual(+now + Math.max(1, afterMs ?? 0));
        expect(+next.availableAt).toBeLessThanOrEqual(+since + SIX_HOURS);
        expect(next.faults).toBeLessThan(60);
        [now, faults] = [next.availableAt, next.faults];
      }
    }),
    { seed: 6 },
  );
});

it.each([
  ["unknown", false, 0, "unknown"],
  ["cutOff", false, 0, "unknown"],
  ["unknown", true, 0, "pending"],
  ["cutOff", true, 0, "pending"],
  ["unknown", true, SIX_HOURS, "unknown"],
  ["permanent", true, 0, "failed"],
])("after %s, where duplicates are removed: %s, %i ms in, it is %s", (status, removesDuplicates, age, expected) => {
  const next = afterAttempt({ ...fresh, removesDuplicates }, { status, detail: "" }, new Date(+since + age), 0.5);
  expect(next.status).toBe(expected);
});

it("defers a message within a minute of its first refusal, unless every message would be refused", () => {
  const answer = fc.record({ tookMs: fc.nat(30_000), afterMs: fc.option(fc.nat(120_000), { nil: undefined }) });
  fc.assert(
    fc.property(fc.infiniteStream(answer), fc.boolean(), (answers, affectsAll) => {
      let progress = { ...fresh, turn: "in_order", failingSince: null, availableAt: since };
      let refusedAt: Date | undefined;
      for (const { tookMs, afterMs } of answers) {
        const now = new Date(+progress.availableAt + tookMs);
        refusedAt ??= now;
        const attempt = { ...progress, startedAt: progress.availableAt };
        progress = {
          ...progress,
          ...afterAttempt(attempt, { status: "retry", detail: "", afterMs, affectsAll }, now, 0),
        };
        if (progress.turn === "deferred" || progress.faults === 20) break;
        if (!affectsAll) expect(+progress.availableAt - +refusedAt).toBeLessThanOrEqual(60_000);
      }
      expect(progress.turn).toBe(affectsAll ? "in_order" : "deferred");
    }),
    { seed: 6 },
  );
});
