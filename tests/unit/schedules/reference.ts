import fc from "fast-check";

// A slow reference that shares no code with the product: it walks real minutes and asks Intl what the clock shows.

const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

/** Changes at midnight, by half an hour, by two hours and across a date, and one zone with none. */
const CHANGES = [
  ["America/New_York", "2027-03-14T07:00Z"],
  ["America/New_York", "2027-11-07T06:00Z"],
  ["Australia/Lord_Howe", "2027-04-03T15:00Z"],
  ["Australia/Lord_Howe", "2027-10-02T15:30Z"],
  ["America/Santiago", "2027-04-04T03:00Z"],
  ["America/Santiago", "2027-09-05T04:00Z"],
  ["America/Nuuk", "2027-03-28T01:00Z"],
  ["Africa/Cairo", "2027-10-28T21:00Z"],
  ["Antarctica/Troll", "2027-03-28T01:00Z"],
  ["Asia/Kathmandu", "2028-02-29T00:00Z"],
];

function weekAround([timezone, change]) {
  const clock = new Intl.DateTimeFormat("sv", { timeZone: timezone, dateStyle: "short", timeStyle: "short" });
  const middle = Date.parse(change);
  const ticks = Array.from({ length: 7 * 1440 }, (_, index) => {
    const instant = middle - 3.5 * DAY + index * MINUTE;
    return { instant, wall: Date.parse(`${clock.format(instant).replace(" ", "T")}Z`) };
  });
  return { timezone, middle, ticks, [fc.toStringMethod]: () => `${timezone} around ${change}` };
}

export const weeks = fc.constantFrom(...CHANGES.map(weekAround));

/** Wall times that occur, at their first instant, and skipped ones, later by the gap. */
function onceEach(ticks) {
  const times = [];
  let latest = ticks[0].wall - MINUTE;
  for (const { instant, wall } of ticks) {
    for (let next = latest + MINUTE; next <= wall; next += MINUTE) {
      times.push({ wall: next, instant: next === wall ? instant : instant + (next - latest - MINUTE) });
    }
    latest = Math.max(latest, wall);
  }
  return times;
}

function fieldHolds(field, value, lowest) {
  return field.split(",").some((item) => {
    const [range, step = 1] = item.split("/");
    const [from, to = from] = range === "*" ? [lowest, 99] : range.split("-").map(Number);
    return value >= from && value <= to && (value - from) % step === 0;
  });
}

export function cronFires({ cron, dayMatch }, { ticks }) {
  const [minute, hour, day, , weekday] = cron.split(" ");
  const both = dayMatch === "both" || day.startsWith("*") || weekday.startsWith("*");
  const candidates = minute.startsWith("*") || hour.startsWith("*") ? ticks : onceEach(ticks);
  const fires = candidates.filter(({ wall }) => {
    const clock = new Date(wall);
    if (!fieldHolds(minute, clock.getUTCMinutes(), 0) || !fieldHolds(hour, clock.getUTCHours(), 0)) return false;
    const days = [fieldHolds(day, clock.getUTCDate(), 1), fieldHolds(weekday, clock.getUTCDay(), 0)];
    return both ? days.every(Boolean) : days.some(Boolean);
  });
  return [...new Set(fires.map(({ instant }) => instant))].sort((a, b) => a - b);
}

export function intervalFires({ everySeconds, activeHours }, { ticks }, anchor) {
  const [start, end] = [activeHours.start, activeHours.end].map((time) => Date.parse(`1970-01-01T${time}Z`));
  const fires = [];
  for (const { wall, instant: opens } of onceEach(ticks)) {
    if (wall % DAY !== start || !activeHours.weekdays.includes(new Date(wall).getUTCDay())) continue;
    const closingWall = wall + ((end - start + DAY) % DAY);
    const reached = ticks.find((tick) => tick.wall >= closingWall) ?? ticks.at(-1);
    const closes = reached.wall === closingWall ? reached.instant : reached.instant - 1;
    for (let fire = Math.max(opens, anchor); fire <= closes; fire += everySeconds * 1000) {
      if (fire > anchor) fires.push(fire);
    }
  }
  return fires;
}

export function daysFires({ startAt, everyDays }, { ticks }) {
  const start = Date.parse(`${startAt}Z`);
  return onceEach(ticks)
    .filter(({ wall }) => wall >= start && (wall - start) % (everyDays * DAY) === 0)
    .map(({ instant }) => instant);
}
