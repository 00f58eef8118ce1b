// Parsers of schedules, dates and calendars.
import assert from "node:assert/strict";
import fc from "fast-check";
import { standardCron } from "@/features/import/cron";
import { findEvents } from "@/features/integrations/kinds/calendar/server/ics/events";
import { loadCronWords } from "@/features/schedules/cron/describe";
import { readPreset } from "@/features/schedules/cron/presets";
import { normalizeSchedule, readSchedule } from "@/features/schedules/normalize";
import { nextFires } from "@/features/schedules/rules";
import { scheduleInputSchema } from "@/features/schedules/schema";
import { readDays, readSaved, readYear } from "@/features/workdays/parse/days";
import { secondsIn } from "@/lib/time/duration";
import { parseTimeOfDay, parseTimestamp, readTimeField } from "@/lib/time/parse";
import { parseWhole, readNumber } from "@/lib/typed-number";
import { crons, inputs as schedules } from "../../unit/schedules/arbitraries";
import { vcalendar, vevent } from "../ics";
import { mutated, mutatedJson, soupOf } from "./inputs";
import { target, unlessRefused } from "./target";

const NOW = new Date("2027-03-01T00:00Z");

/** What is accepted is stored in a form that reads back the same, and its fires rise. */
async function checkSchedule(written: unknown) {
  const schedule = await unlessRefused(() => normalizeSchedule(scheduleInputSchema.parse(written), "Europe/Berlin"));
  if (!schedule) return;
  assert.deepEqual(readSchedule(JSON.parse(JSON.stringify(schedule))), schedule);
  const fires = nextFires(schedule, { after: NOW, anchor: NOW, count: 3 });
  for (const [n, fire] of fires.entries()) assert(fire > (fires[n - 1] ?? NOW), "The fires don't rise");
  if (schedule.kind !== "cron") return;
  assert.equal(fires.length > 0 || Boolean(schedule.end ?? schedule.activeHours ?? schedule.workdays), true);
  readPreset(schedule.cron);
  (await loadCronWords("en"))(schedule);
}

const CRON_ITEMS = [
  "*",
  "?",
  "L",
  "LW",
  "15W",
  "5L",
  "1#2",
  "5#L",
  "mon",
  "SUN",
  "fri-sun",
  "jan",
  "feb-dec/2",
  "29",
  "31",
  "7",
  "2",
  "*/2",
  "1/3",
  "L-2",
];
const cronField = fc.oneof(fc.constant("*"), soupOf(CRON_ITEMS, 2, ","));
const cronTexts = mutated(
  fc.oneof(
    crons,
    fc.tuple(cronField, cronField, cronField).map((days) => `0 9 ${days.join(" ")}`),
    fc.constant("@daily"),
  ),
  CRON_ITEMS,
  300,
);

const DAY_LINES = [
  ...["2027-10-01", "2027.10.1～10.7", "24 Dec – 2 Jan 2028", "Oct 1-7, 2027 Closed", "Fri, 1st of October 2027"],
  ...["24/12/2027\tChristmas Eve", '"2027-03-26";"Good Friday"', "between 1 and 7 Oct 2027", "20271001, 20271004"],
  ...[
    "一、国庆节：2027年10月1日（周五）至7日放假调休，共7天。9月26日（周日）、10月9日上班。",
    "Date,Name",
    "Working days:",
  ],
];
const DAY_WORDS = [
  " to ",
  " and ",
  " except ",
  "至",
  "月",
  "日",
  "上班",
  "2027",
  "31",
  "Feb",
  "Mon",
  "(Fri)",
  " 3 days",
  "0001",
];
const dayTexts = mutated(soupOf(DAY_LINES, 3, "\n"), DAY_WORDS);

function checkSaved(lines: string[]) {
  for (const { firstDay, lastDay } of readSaved(lines)) assert(firstDay <= lastDay, `${lines} can't be read back`);
}

const RULE_PARTS = [
  ...["INTERVAL=2", "INTERVAL=2147483647", "COUNT=5", "COUNT=999999999", "UNTIL=20270320T000000Z", "UNTIL=20270310"],
  ...["BYDAY=MO,FR", "BYDAY=-1SU", "BYDAY=53TU", "BYMONTH=2", "BYMONTH=3", "BYMONTHDAY=30,-1", "BYYEARDAY=-366,70"],
  ...["BYWEEKNO=53,10", "BYHOUR=2,9", "BYMINUTE=0,30", "BYSECOND=7", "BYSETPOS=-1", "BYSETPOS=366", "WKST=SU"],
];
const rules = fc
  .tuple(
    fc.constantFrom("YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY"),
    soupOf(RULE_PARTS, 4, ";"),
  )
  .map(([frequency, parts]) => `RRULE:FREQ=${frequency};${parts}`);
const EVENT_LINES = [
  ...["DURATION:PT30M", "DURATION:P999999999W", "DURATION:-P1D", "DTEND:20270302T100000Z", "DTEND;VALUE=DATE:99991231"],
  ...["EXDATE:20270308T090000Z", "RDATE;VALUE=PERIOD:20270309T090000Z/PT1H", "SEQUENCE:2", "STATUS:CANCELLED"],
  ...["RECURRENCE-ID;RANGE=THISANDFUTURE:20270308T090000Z", "ATTENDEE;CN=A;PARTSTAT=DECLINED:mailto:a@a.test"],
];
const starts = fc.constantFrom(
  ":20270301T090000Z",
  ";TZID=Own:20200229T023000",
  ";VALUE=DATE:19000131",
  ";TZID=America/New_York:20270314T023000",
);
const events = fc
  .tuple(starts, fc.oneof(rules, fc.constant("")), soupOf(EVENT_LINES, 3, "\n"))
  .map(([start, ...lines]) => vevent("UID:a", "SUMMARY:Review", `DTSTART${start}`, ...lines));
const zoneWith = (rule: string) =>
  `BEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nDTSTART:16011028T030000\n${rule}\nTZOFFSETFROM:+0200\nTZOFFSETTO:+0100\nEND:STANDARD\nEND:VTIMEZONE`;
const calendars = fc
  .tuple(
    fc.oneof(fc.constant("RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10"), rules),
    fc.array(events, { minLength: 1, maxLength: 3 }),
  )
  .map(([rule, some]) => vcalendar(zoneWith(rule), ...some));

export const TIME_TARGETS = {
  cron: target(fc.tuple(cronTexts, fc.constantFrom("either", "both")), async ([cron, dayMatch]) => {
    await checkSchedule({ kind: "cron", cron, dayMatch });
    await checkSchedule({ kind: "cron", cron: standardCron(cron).cron, dayMatch: "both" });
  }),

  schedule: target(mutatedJson(...fc.sample(schedules, { seed: 1, numRuns: 30 })), (json) =>
    checkSchedule(JSON.parse(json)),
  ),

  days: target(dayTexts, async (text) => {
    const none = { daysOff: [], workingDays: [] };
    const lists = await unlessRefused(() => readDays({ daysOff: text }, none));
    if (lists) {
      checkSaved([...lists.daysOff, ...lists.workingDays]);
      assert.deepEqual(readDays({}, lists), lists);
    }
    checkSaved((await unlessRefused(() => readYear(text, 2027, "days"))) ?? []);
  }),

  typed: target(
    mutated(
      fc.constantFrom("2027-03-14 2:30 pm +05:30", "2027年3月1日 09:00", "9.30am", "2h30m", "每2小时", "$1,280.5k"),
      [],
      2000,
    ),
    async (text) => {
      const stamp = await unlessRefused(() => parseTimestamp(text, "at"));
      assert(!stamp || Number.isFinite(+new Date(stamp.wall - stamp.offset)));
      for (const time of [await unlessRefused(() => parseTimeOfDay(text, "at")), readTimeField(text)])
        if (time) assert.equal(parseTimeOfDay(time, "at"), time);
      assert(Number.isSafeInteger(secondsIn(text) ?? 0));
      for (const number of [readNumber(text), parseWhole(text)]) assert(!(number < 0));
    },
  ),

  calendar: target(
    mutated(calendars, [...RULE_PARTS, "\r\n ", "BEGIN:VEVENT\r\n", "END:VEVENT\r\n"]),
    (text) => {
      const window = { from: +NOW, to: +new Date("2027-04-01") };
      const found = findEvents({ files: [{ bytes: Buffer.from(text) }], window, zone: "Europe/Berlin", addresses: [] });
      for (const { at, event } of typeof found === "string" ? [] : found.events) {
        assert(at <= window.to, "An event begins after the window");
        assert.match(`${event.start} ${event.end}`, /^[+\d][\d:TZ+.-]+ [+\d][\d:TZ+.-]+$/);
      }
    },
    true,
  ),
};
