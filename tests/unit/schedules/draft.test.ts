import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readSchedule } from "@/features/schedules/rules";
import { defaultDraft, fromDraft, proposedGraceSeconds, toDraft, withFrequency } from "@/features/schedules/ui/draft";
import { previewDraft } from "@/features/schedules/ui/draft-preview";
import { inputs, times, weekdays } from "./arbitraries";
import { NOW, normalize } from "./support";

const SEEDED = { seed: 20_270_314, numRuns: 500 };
const ZONE = "America/New_York";
const draftWith = (changes) => ({ ...defaultDraft(ZONE, NOW), ...changes });
const open = (input) => toDraft(normalize(input), ZONE, NOW);
const firesOf = (preview) => preview.fires.map(({ at }) => at.toJSON().slice(0, 16));

describe("a draft", () => {
  it("saves any schedule unchanged if nothing was touched", () => {
    const property = fc.property(inputs, (input) => {
      expect(normalize(fromDraft(open(input)))).toStrictEqual(normalize(input));
    });
    fc.assert(property, SEEDED);
  });

  it("reads daily, weekly and monthly back into the same controls", () => {
    const monthDay = fc.oneof(fc.integer({ min: 1, max: 28 }), fc.constant("last"));
    const controls = fc.oneof(
      fc.record({ frequency: fc.constant("daily"), time: times }),
      fc.record({ frequency: fc.constant("weekly"), time: times, weekdays }),
      fc.record({ frequency: fc.constant("monthly"), time: times, monthDay }),
    );
    fc.assert(
      fc.property(controls, (chosen) => {
        expect(open(fromDraft(draftWith(chosen)))).toMatchObject({ ...chosen });
      }),
      SEEDED,
    );
  });

  it.each(["0 9 29 * *", "0 9 1 * 1", "0 9 * 1 *", "0 9,17 * * *", "0 9 * * 5L", "0 9 * * */2", "0 9 1W * *"])(
    "opens %s as raw cron",
    (cron) => expect(open({ kind: "cron", cron })).toMatchObject({ frequency: "cron", cron }),
  );

  it("keeps the untouched part when another is edited", () => {
    const end = { until: "2027-06-01T12:34:56.000Z" };
    const stored = { kind: "days", startAt: "2027-02-01T10:00:30.000Z", everyDays: 3, timezone: "UTC", end };
    const edit = (changes) => normalize(fromDraft({ ...open(stored), ...changes }));
    expect(edit({ ending: "count", count: "１,０００" })).toEqual({ ...stored, end: { count: 1000 } });
    expect(edit({ time: "11:00" })).toEqual({ ...stored, startAt: "2027-02-01T11:00:00.000Z" });
  });

  it("carries the controls' expression over to raw cron", () => {
    expect(withFrequency(draftWith({ frequency: "weekly" }), "cron").cron).toBe("0 9 * * 1-5");
  });

  it.each([
    [{ frequency: "monthly" }, 3600],
    [{ frequency: "once" }, 3600],
    [{ frequency: "interval", every: "24", unit: "hours" }, 3600],
    [{ frequency: "interval", every: "23", unit: "hours" }, 300],
    [{ frequency: "cron", cron: "@weekly" }, 3600],
    [{ frequency: "cron", cron: "0 9,17 * * *" }, 300],
  ])("of %j proposes a grace of %i s", (changes, grace) =>
    expect(proposedGraceSeconds(draftWith(changes))).toBe(grace),
  );
});

describe("a draft's preview", () => {
  it.each([
    [{ time: "" }, "schedule.time"],
    [{ frequency: "once", time: "" }, "schedule.time"],
    [{ frequency: "weekly", weekdays: [] }, "schedule.weekdays"],
    [{ frequency: "interval", every: "soon" }, "schedule.everySeconds"],
    [{ frequency: "once", repeats: true, everyDays: "1.5" }, "schedule.everyDays"],
    [{ ending: "count", count: "" }, "schedule.end.count"],
  ])("refuses %j, as the server would", (changes, field) => {
    expect(previewDraft(draftWith(changes), NOW)).toMatchObject({ code: "invalid", field });
    expect(readSchedule(fromDraft(draftWith(changes)))).toBeNull();
  });

  it("flags the first fire after a clock change", () => {
    const { fires } = previewDraft(draftWith({}), new Date("2027-03-12T00:00Z"));
    expect(fires.map(({ clocksChanged }) => clocksChanged)).toEqual([false, false, true, false, false]);
  });

  it("continues a saved interval and its count", () => {
    const schedule = normalize({ kind: "interval", everySeconds: 3600, end: { count: 5 } });
    const preview = previewDraft(open(schedule), NOW, {
      schedule,
      nextRunAt: "2027-01-01T00:07:00.000Z",
      startedCount: 3,
    });
    expect(firesOf(preview)).toEqual(["2027-01-01T00:07", "2027-01-01T01:07"]);
    expect(preview.isLast).toBe(true);
  });

  it("carries the count over a change of time, but not into a new series", () => {
    const schedule = normalize({ kind: "cron", cron: "0 8 * * *", end: { count: 4 } });
    const moved = { ...open(schedule), time: "09:00" };
    const left = (startedCount) => previewDraft(moved, NOW, { schedule, nextRunAt: null, startedCount }).fires.length;
    expect([left(3), left(4)]).toEqual([1, 4]);
  });

  it("lets a finished one-off stand until it is changed", () => {
    const schedule = normalize({ kind: "once", runAt: "2026-01-01T00:00Z" });
    const saved = { schedule, nextRunAt: null, startedCount: 1 };
    expect(previewDraft(open(schedule), NOW, saved).fires).toEqual([]);
    expect(previewDraft({ ...open(schedule), time: "10:00" }, NOW, saved).field).toBe("schedule.runAt");
  });
});

it("reopens a one-off in the zone that it was built in", () => {
  const built = draftWith({ frequency: "once", date: "2031-05-03", time: "09:00", timezone: "Asia/Tokyo" });
  expect(open(fromDraft(built))).toMatchObject({ date: "2031-05-03", time: "09:00", timezone: "Asia/Tokyo" });
});
