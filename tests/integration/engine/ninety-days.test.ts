import { createHash } from "node:crypto";
import { DateTime } from "luxon";
import { expect, inject, it } from "vitest";
import { callerOf } from "@/access/caller";
import { BUILT_IN_TOOLSETS } from "@/features/agents/toolsets";
import { setWorkspaceBudget } from "@/features/team/server/budget";
import { getReport } from "@/features/usage/server/report";
import { groupBy } from "@/lib/group-by";
import { db } from "@/server/database/client";
import { givenTask, setUpApp } from "../../support/app";
import { programs } from "../../support/programs";
import { simulate } from "../../support/simulation";

const app = setUpApp();

const SEED = 4;
const ZONE = "Europe/Berlin";
const MINUTE = 60_000;
// The clocks go forward on 31 March.
const DAYS = Array.from({ length: 90 }, (_, days) => DateTime.fromISO("2024-02-01", { zone: ZONE }).plus({ days }));
const [START, END] = [DAYS[0].toJSDate(), DAYS.at(-1).endOf("day").toJSDate()];
const MONITOR_DAILY_TOKENS = 4000;
const WORKSPACE_MONTHLY_TOKENS = 35_000;

const TASKS = [
  { name: "Digest", hour: 7, minutes: [0], weekdays: [1, 2, 3, 4, 5, 6, 7], graceSeconds: 3600 },
  {
    name: "Monitor",
    hour: 9,
    minutes: [0, 10],
    weekdays: [1, 3, 5],
    budget: { period: "day", tokens: MONITOR_DAILY_TOKENS },
  },
  { name: "Reminder", hour: 16, minutes: [30], weekdays: [2, 4], type: "text" },
];

/** From 0 to 1, and the same for the same words whatever else has been drawn. */
const chance = (...words: unknown[]) =>
  createHash("sha256")
    .update([SEED, ...words].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;

const TROUBLES = ["down", "cutOnce", "slow", "tooSlow", "empty", "looping", "wordy"];
const troubleOf = ({ taskName, scheduledFor }) => TROUBLES[Math.floor(chance(taskName, +scheduledFor) * 25)];

const OUTAGES = [1, 2, 3, 4, 5].map((number) => {
  const from = +START + Math.floor((number * 15 + chance("outage", number) * 10) * 1440) * MINUTE;
  return { from, to: from + Math.ceil(chance("length", number) * 3 * 1440) * MINUTE };
});

/** What the provider would bill, kept apart from Carillon's own books. */
const bills: { task: string; date: string; tokens: number; isReported: boolean }[] = [];

function answer(run, { body }, now: Date) {
  const trouble = troubleOf(run);
  if (trouble === "down") return { reply: { status: 503 } };
  const isCut = trouble === "cutOnce" && run.retryCount === 0;
  const usage = {
    prompt_tokens: 200,
    completion_tokens: trouble === "wordy" ? (body.max_tokens ?? 100_000) : 50,
  };
  const date = DateTime.fromJSDate(now, { zone: ZONE }).toISODate();
  bills.push({ task: run.taskName, date, tokens: usage.prompt_tokens + usage.completion_tokens, isReported: !isCut });

  const lookAround = { toolCalls: [{ name: "write_notes", input: { notes: "Looking" } }], usage };
  if (isCut) return { reply: { text: "All is", breakOff: "socket" } };
  if (trouble === "looping") return { reply: lookAround };
  if (trouble === "tooSlow") return { reply: lookAround, takesMs: 40 * MINUTE };
  return { reply: { text: trouble === "empty" ? "" : "Fine.", usage }, takesMs: trouble === "slow" ? 12 * MINUTE : 0 };
}

/** The alerts that one task's history calls for: one as each kind of trouble begins, and one as it ends. */
function alertsDue(runs) {
  const due = [];
  const open = new Set();
  const isSkip = ({ status }) => status.startsWith("skipped");
  // A success that kept a later fire waiting doesn't show that the task is back on schedule.
  const heldUpAnother = (run) =>
    runs.some(
      ({ scheduledFor, startedAt }) =>
        scheduledFor > run.scheduledFor && scheduledFor < run.finishedAt && !(startedAt && startedAt < run.finishedAt),
    );
  for (const run of runs.toSorted((a, b) => a.finishedAt - b.finishedAt || a.scheduledFor - b.scheduledFor)) {
    const trouble = isSkip(run) ? "skip" : run.status === "failed" && "failure";
    if (trouble && !open.has(trouble)) due.push(`${trouble} began ${+run.finishedAt}`);
    if (trouble) open.add(trouble);
    else if (open.delete("failure")) due.push(`failure ended ${+run.finishedAt}`);
    if (!trouble && !heldUpAnother(run) && open.delete("skip")) due.push(`skip ended ${+run.finishedAt}`);
  }
  return due.sort();
}

function inWords({ reason: { code, values }, createdAt }) {
  const turn = { alertFailed: "failure began", alertSkipped: "skip began", recovered: `${values?.kind} ended` }[code];
  return `${turn ?? code} ${+createdAt}`;
}

const sumOf = (some: typeof bills) => some.reduce((sum, { tokens }) => sum + tokens, 0);
const mostBilled = (some: typeof bills, periodOf) => Math.max(...[...groupBy(some, periodOf).values()].map(sumOf));

// It is slow, so it runs on one database only.
const database = programs.postgresFolder ? "postgres" : "embedded";

it.runIf(inject("database") === database)(
  "accounts for every fire, incident and token through ninety bad days",
  async () => {
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: ZONE } });
    // So that a reworded tool doesn't move the day on which a budget runs out.
    await db().agent.updateMany({ data: { disabledToolsets: [...BUILT_IN_TOOLSETS] } });
    await setWorkspaceBudget(app.owner, { budget: { period: "month", tokens: WORKSPACE_MONTHLY_TOKENS } });
    for (const { hour, minutes, weekdays, ...fields } of TASKS) {
      const schedule = { kind: "cron", cron: `${minutes} ${hour} * * ${weekdays}`, timezone: ZONE };
      await givenTask(app.owner, { ...fields, schedule, timeoutSeconds: 1800 }, START);
    }

    await simulate({ model: app.model, start: START, end: END, outages: OUTAGES, answer });

    const history = await db().run.findMany({ orderBy: { scheduledFor: "asc" }, include: { task: true } });
    const alerts = await db().inboxItem.findMany({ where: { kind: "alert" }, include: { task: true } });
    const [warnings, notices] = [true, false].map((is) =>
      alerts.filter(({ reason }) => (reason.code === "budgetNearlySpent") === is),
    );
    for (const { name, hour, minutes, weekdays } of TASKS) {
      const runs = history.filter(({ task }) => task.name === name);
      const fires = DAYS.filter(({ weekday }) => weekdays.includes(weekday)).flatMap((day) =>
        minutes.map((minute) => day.set({ hour, minute }).toJSDate()),
      );
      expect(runs.map(({ scheduledFor }) => scheduledFor)).toEqual(fires);
      expect(
        runs.filter(({ status, finishedAt, reason }) => !finishedAt || (status !== "succeeded" && !reason)),
      ).toEqual([]);
      expect(
        notices
          .filter(({ task }) => task?.name === name)
          .map(inWords)
          .sort(),
      ).toEqual(alertsDue(runs));
    }
    expect(notices.filter(({ task }) => !task)).toEqual([]);

    const monitorBills = bills.filter(({ task }) => task === "Monitor");
    expect(mostBilled(monitorBills, ({ date }) => date)).toBeLessThanOrEqual(MONITOR_DAILY_TOKENS);
    expect(mostBilled(bills, ({ date }) => date.slice(0, 7))).toBeLessThanOrEqual(WORKSPACE_MONTHLY_TOKENS);
    const warned = warnings.map(({ reason: { values } }) => `${values.scope} ${values.date}`);
    expect(warned).toEqual([...new Set(warned)]);
    expect(warned.length).toBeGreaterThan(0);

    const { total } = await getReport(callerOf(app.owner, END), {
      from: DAYS[0].toISODate(),
      sort: "tokens",
      limit: 10,
    });
    const reported = bills.filter(({ isReported }) => isReported);
    expect(total).toMatchObject({ calls: bills.length, unmeteredCalls: bills.length - reported.length });
    expect(total.inputTokens + total.outputTokens).toBe(sumOf(reported));

    // Otherwise the seed has made the days too kind to prove anything.
    const met = history.map(({ reason }) => [reason?.code, reason?.values?.scope].join(" ").trim());
    const hardships = [
      "modelUnavailable",
      "timedOut",
      "emptyAnswer",
      "loop",
      "busySkipped",
      "missedGrace",
      "missedOffline",
    ];
    expect([...hardships, "budgetSpent task", "budgetSpent workspace"].filter((one) => !met.includes(one))).toEqual([]);
  },
);
