import { expect, it } from "vitest";
import { beatSchedule } from "@/features/heartbeat/rules";
import { nextFires } from "@/features/schedules/rules";

const NOW = new Date("2027-03-27T12:00Z");
const scheduleOf = (every: string, activeHours = null) => beatSchedule({ every, activeHours }, "Europe/Berlin", NOW);
const beats = (every: string, start: string, end: string, count: number) =>
  nextFires(scheduleOf(every, { start, end }), { after: NOW, anchor: NOW, count }).map((at) =>
    at.toISOString().slice(8, 16),
  );

it.each([
  [1800, "30m", " 30 M ", "３０ｍ", "30 minutes", "every 30 min", "每30分钟", "0.5h"],
  [9000, "2h30m", "2h 30m", "2 hours, 30 minutes", "150m", "2小时30分"],
  [86_400, "1d", "24h", "1 day", "1天"],
])("reads %i seconds as people type them", (everySeconds, ...spellings) => {
  for (const every of spellings) expect(scheduleOf(every), every).toEqual({ kind: "interval", everySeconds });
});

it("reads cron in the owner's zone", () => {
  expect(scheduleOf("０  9 * * MON-FRI")).toEqual({ kind: "cron", cron: "0 9 * * MON-FRI", timezone: "Europe/Berlin" });
});

it.each([
  "",
  "30",
  "h",
  "0m",
  "30s",
  "-1h",
  "1w",
  "1h1h",
  "30m2h",
  "1 month",
  "9999d",
  "soon",
  "0 0 9 * * *",
  "0 25 * * *",
  "0 0 30 2 *",
])("refuses every: %j", (every) =>
  expect(() => scheduleOf(every)).toThrow(expect.objectContaining({ field: "heartbeat.every" })),
);

it.each([
  ["2d", "08:00", "heartbeat.every"],
  ["0 3 * * *", "08:00", "heartbeat.activeHours.start"],
  ["1h", "early", "heartbeat.activeHours.start"],
])("refuses %s from %s", (every, start, field) => {
  expect(() => scheduleOf(every, { start, end: "22:00" })).toThrow(expect.objectContaining({ field }));
});

// Berlin's clocks go from 02:00 to 03:00 on the night after NOW.
it("keeps to active hours across midnight and a clock change", () => {
  expect(beats("2h", "22:00", "05:00", 5)).toEqual(["27T21:00", "27T23:00", "28T01:00", "28T03:00", "28T20:00"]);
  expect(beats("0 */2 * * *", "22:00", "05:00", 4)).toEqual(["27T21:00", "27T23:00", "28T02:00", "28T20:00"]);
});

it("beats daily as the hours open", () => {
  expect(beats("1d", "08:00", "22:00", 2)).toEqual(["28T06:00", "29T06:00"]);
});
