import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dueFires, nextFires, tallyFires } from "@/features/schedules/rules";
import { fromDraft, toDraft } from "@/features/schedules/ui/draft";
import { previewDraft } from "@/features/schedules/ui/draft-preview";
import { minutes, NOW, normalize, refusalOf } from "./support";

const DAY = 86_400_000;
const off = { works: false, name: { en: "Feast", zh: "节日" } };
// Friday is a holiday, and the Saturday a week later makes up for it.
const calendar = {
  weekend: [0, 6],
  days: { "2027-01-01": off, "2027-01-09": { works: true } },
  knownUntil: "2027-01-31",
};
const cron = (expression, more = {}) => ({ kind: "cron", cron: expression, timezone: "UTC", ...more });
const firesOf = (input, count, days = calendar) =>
  nextFires(normalize(input), { after: NOW, anchor: NOW, count, calendar: days }).map((at) =>
    at.toISOString().slice(5, 16),
  );
const datesOf = (...args) => firesOf(...args).map((at) => Number(at.slice(3, 5)));

describe("working days", () => {
  it.each(["0 9 * * *", "0 9 * * 1-5", "0 9 * * MON-FRI"])("fires %s on a make-up Saturday", (expression) => {
    expect(datesOf(cron(expression, { workdays: "only" }), 7)).toEqual([4, 5, 6, 7, 8, 9, 11]);
  });

  it("keeps chosen weekdays, and the weekend when it only skips holidays", () => {
    expect(datesOf(cron("0 9 * * 5", { workdays: "only" }), 2)).toEqual([8, 15]);
    expect(datesOf(cron("0 9 * * *", { workdays: "skipHolidays" }), 3)).toEqual([2, 3, 4]);
    expect(datesOf(cron("0 9 * * 1-5", { workdays: "skipHolidays" }), 6)).toEqual([4, 5, 6, 7, 8, 11]);
  });

  it("counts a night as the day on which its hours open", () => {
    const activeHours = { start: "22:00", end: "02:00", weekdays: [1, 2, 3, 4, 5] };
    const fires = firesOf(
      { kind: "interval", everySeconds: 14_400, timezone: "UTC", activeHours, workdays: "only" },
      13,
    );
    expect([fires[0], ...fires.slice(-3)]).toEqual(["01-04T22:00", "01-09T22:00", "01-10T02:00", "01-11T22:00"]);
  });

  it("fires again after the longest closure that can be added", () => {
    const dates = Array.from({ length: 1000 }, (_, day) => new Date(+NOW + day * DAY).toISOString().slice(0, 10));
    const closed = { ...calendar, days: Object.fromEntries(dates.map((date) => [date, off])) };
    expect(firesOf(cron("0 9 * * *", { workdays: "only" }), 1, closed)).toEqual(["09-27T09:00"]);
  });

  it.each([
    cron("0 9 * * 6", { workdays: "only" }),
    { kind: "days", startAt: "2027-01-03 09:00", everyDays: 7, timezone: "UTC", workdays: "only" },
    {
      kind: "interval",
      everySeconds: 60,
      activeHours: { start: "9:00", end: "10:00", weekdays: [0] },
      workdays: "only",
    },
  ])("refuses a $kind schedule that falls only on days off", (schedule) => {
    expect(refusalOf(schedule)).toMatch(/^schedule.workdays: This schedule never fires/);
  });

  it("removes just the fires on days off, for the preview, the calendar and the engine alike", () => {
    const start = Date.UTC(2027, 2, 10);
    const timing = fc.oneof(
      fc.constantFrom("0 9 * * *", "30 0,2,23 * * *", "0 */5 * * 0,3,6").map((text) => ({ kind: "cron", cron: text })),
      fc.integer({ min: 3, max: 50 }).map((hours) => ({ kind: "interval", everySeconds: hours * 3600 })),
      fc.integer({ min: 1, max: 4 }).map((everyDays) => ({ kind: "days", startAt: "2027-03-01 00:00", everyDays })),
    );
    const zone = fc.constantFrom("America/Havana", "Europe/Berlin", "Pacific/Kiritimati", "America/Santiago");
    const specials = fc.array(fc.tuple(fc.nat(30), fc.boolean()), { maxLength: 12 });
    const rule = fc.constantFrom("only", "skipHolidays");
    const property = fc.property(timing, zone, specials, rule, (input, timezone, listed, workdays) => {
      const days = Object.fromEntries(
        listed.map(([n, works]) => [new Date(start + n * DAY).toISOString().slice(0, 10), { works }]),
      );
      const [after, now] = [new Date(start), new Date(start + 30 * DAY)];
      const search = { after, anchor: after, calendar: { weekend: [5, 6], days, knownUntil: null } };
      const within = (schedule) => nextFires(schedule, { ...search, count: 250 }).filter((at) => at <= now);
      const local = new Intl.DateTimeFormat("sv", { timeZone: timezone });
      const expected = within(normalize({ ...input, timezone })).filter((at) => {
        const date = local.format(at);
        return days[date]?.works ?? (workdays !== "only" || new Date(date).getUTCDay() < 5);
      });

      const schedule = normalize({ ...input, timezone, workdays });
      expect(within(schedule)).toEqual(expected);
      expect(dueFires(schedule, { ...search, first: expected[0], now, keep: 999 }).recent).toEqual(expected);
      const [tally] = tallyFires(schedule, { ...search, edges: [start, +now + 1], runsLeft: Infinity, keep: 0 });
      expect(tally.count).toBe(expected.length);
    });
    fc.assert(property, { seed: 2027, numRuns: 40 });
  });

  it("tells the builder what was skipped, and where the data ends", () => {
    const previewOf = (expression) =>
      previewDraft(toDraft(normalize(cron(expression, { workdays: "only" })), "UTC", NOW), NOW, undefined, calendar);
    const today = +NOW / DAY;
    const skips = [
      { firstDay: today, lastDay: today, off },
      { firstDay: today + 1, lastDay: today + 2 },
    ];
    expect(previewOf("0 9 * * *").effect).toEqual({ skips, knownUntil: null });
    expect(previewOf("0 9 9 * *")).toMatchObject({ effect: { knownUntil: "2027-01-31" } });
    expect(previewOf("0 9 9 * *").fires.map(({ isMakeUpDay }) => isMakeUpDay)).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
  });
});

describe("a cron's active hours", () => {
  const night = (start, end, more) =>
    cron("0 * * * *", { timezone: "Europe/Berlin", activeHours: { start, end, ...more } });

  it("include both ends, and cross midnight on the weekday that they open", () => {
    expect(minutes(night("23:00", "01:00", { weekdays: [5] }), "2027-01-01T00:00Z", 4)).toEqual(
      ["01-01T22", "01-01T23", "01-02T00", "01-08T22"].map((hour) => `2027-${hour}:00`),
    );
  });

  it("follow the local clock through both changes", () => {
    expect(minutes(night("01:00", "03:00"), "2027-03-27T12:00Z", 3)).toEqual(
      ["03-28T00", "03-28T01", "03-28T23"].map((hour) => `2027-${hour}:00`),
    );
    expect(minutes(night("01:00", "03:00"), "2027-10-30T12:00Z", 5)).toEqual(
      ["10-30T23", "10-31T00", "10-31T01", "10-31T02", "11-01T00"].map((hour) => `2027-${hour}:00`),
    );
  });

  it("refuse an expression that is never within them", () => {
    expect(refusalOf(cron("0 3 * * *", { activeHours: { start: "08:00", end: "22:00" } }))).toMatch(
      /none of its times/,
    );
  });

  it("survive an edit in the builder", () => {
    const schedule = normalize(cron("0 9 * * *", { activeHours: { start: "08:00", end: "22:00" }, workdays: "only" }));
    expect(fromDraft({ ...toDraft(schedule, "UTC", NOW), cron: "0 10 * * *" })).toEqual({
      ...schedule,
      cron: "0 10 * * *",
    });
  });
});

it("waits out the longest gap between two years of one kind", () => {
  const activeHours = { start: "08:00", end: "10:00", weekdays: [1] };
  const fires = minutes(cron("0 9 29 2 *", { activeHours }), "2072-01-01T00:00Z", 2);
  expect(fires).toEqual(["2072-02-29T09:00", "2112-02-29T09:00"]);
});
