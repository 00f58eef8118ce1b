import { type Actor, findActor } from "@/access/actor";
import { type Caller, callerOf } from "@/access/caller";
import { createInitialUser } from "@/features/accounts/server/initial-user";
import { addGrants } from "@/features/approvals/server/grants";
import { createChannel } from "@/features/channels/server/channels";
import { createConversation } from "@/features/conversations/server/conversations";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import { planChains } from "./chains";
import { type Dice, pick } from "./dice";
import type { Outside } from "./outside";
import { planTriggers } from "./people";
import { NO_RERUNS, planReruns } from "./reruns";
import { scriptFor } from "./scripts";

const MINUTE = 60_000;
const START_MS = 7000;
/** For each task that is made once the times are fixed, with its followers. */
const MAKE_MS = 40;

// Intervals of a minute carry a long or quick run, since one task gives many fires. The others vary more, and cost more.
const MOST = { once: 200, cron: 30 };
/** The shares of agents and of scripts. The rest are texts. */
const MIX = { interval: { agent: 0.08, script: 0.04 }, other: { agent: 0.42, script: 0.28 } };
/** Of the texts on an interval. Every other task is delivered. */
const DELIVERED_SHARE = 0.25;
const SHARED_SHARE = 0.2;
const BROKEN_SHARE = 0.3;
/** Runs often meet in a shared conversation, yet its queue keeps up. */
const SHARED_FIRES_APART_MS = 6000;

/** With `isPlain`, no task follows another or is retried. */
export type Workload = { seconds: number; firesPerSecond: number; isPlain: boolean };
export type PlannedTask = {
  id: string;
  name: string;
  kind: "text" | "agent" | "script";
  schedule: "interval" | "once" | "cron";
  script?: { breaks: boolean };
  isDelivered: boolean;
  /** Worked out here, apart from the product's own schedule rules. */
  dueTimes: number[];
};

const several = <Item>(count: number, make: (n: number) => Promise<Item>) =>
  Promise.all(Array.from({ length: Math.ceil(count) }, (_, n) => make(n)));

const everyMinute = (first: number, to: number) =>
  Array.from({ length: Math.floor((to - first) / MINUTE) + 1 }, (_, n) => first + n * MINUTE);

/** Makes the tasks, and chooses when they begin and end. Needs an open database. */
export async function planTasks({ seconds, firesPerSecond, isPlain }: Workload, outside: Outside, dice: Dice) {
  await createInitialUser(settings());
  const owner = callerOf((await findActor({ role: "owner" })) as Actor);
  const channels = await several(Math.max(8, firesPerSecond), (n) =>
    createChannel(owner, { kind: "webhook", name: `Hook ${n}`, url: outside.channelUrl }),
  );

  const tasks: PlannedTask[] = [];
  async function add(caller: Caller, fields: { schedule: { kind: PlannedTask["schedule"] } }, dueTimes: number[] = []) {
    const place = tasks.push(undefined) - 1;
    const [name, schedule] = [`Task ${place}`, fields.schedule.kind];
    const [mix, roll] = [schedule === "interval" ? MIX.interval : MIX.other, dice(name, "type")];
    const kind = roll < mix.agent ? "agent" : roll < mix.agent + mix.script ? "script" : "text";
    const script = kind === "script" ? { breaks: dice(name, "breaks") < BROKEN_SHARE } : undefined;
    const isDelivered = schedule !== "interval" || kind !== "text" || dice(name, "delivered") < DELIVERED_SHARE;
    const { id } = await createTask(caller, {
      ...fields,
      name,
      type: kind === "text" ? "text" : "agent",
      script: script && scriptFor(name, `http://${outside.serviceHost}`, script.breaks),
      prompt: `Do ${name}`,
      deliverTo: isDelivered ? [{ channelId: pick(channels, dice(name, "channel")).id }] : [],
    });
    if (kind !== "text")
      await addGrants(owner, { taskId: id, grants: [{ tool: "http_request", scope: outside.serviceHost }] });
    tasks[place] = { id, name, kind, schedule, script, isDelivered, dueTimes };
  }

  const oneOffs = Math.min(MOST.once, Math.max(20, seconds), Math.ceil(firesPerSecond * seconds * 0.6));
  const crons = Math.min(MOST.cron, Math.ceil(firesPerSecond * 3));
  const spread = Math.min(60, seconds);
  const intervals = Math.round((firesPerSecond - oneOffs / seconds - crons / 60) * spread);
  while (tasks.length < intervals)
    await several(Math.min(8, intervals - tasks.length), () =>
      add(owner, { schedule: { kind: "interval", everySeconds: 60 } }),
    );
  const triggers = await planTriggers(owner);

  const from = Date.now() + START_MS + (oneOffs + crons) * MAKE_MS;
  const to = from + seconds * 1000;
  const end = { until: new Date(to).toISOString() };
  for (const [n, task] of tasks.entries()) task.dueTimes = everyMinute(from + (1 + (n % spread)) * 1000, to);
  await moveIntervals(tasks, end);

  const conversations = await several((oneOffs * SHARED_SHARE * SHARED_FIRES_APART_MS) / (to - from), () =>
    createConversation(owner, {}),
  );
  for (let n = 0; n < oneOffs; n += 1) {
    const runAt = Math.round(from + dice(n, "time") * (to - from));
    const target =
      dice(n, "shared") < SHARED_SHARE ? { mode: "fixed", conversationId: pick(conversations, dice(n)).id } : undefined;
    await add(
      callerOf(owner, new Date(from - 1)),
      { schedule: { kind: "once", runAt: new Date(runAt).toISOString() }, target },
      [runAt],
    );
  }
  const minutes = everyMinute((Math.floor(from / MINUTE) + 1) * MINUTE, to);
  for (let n = 0; n < crons && minutes.length > 0; n += 1)
    await add(callerOf(owner, new Date(from)), { schedule: { kind: "cron", cron: "* * * * *", end } }, minutes);

  const on = (wanted: string) => tasks.filter(({ schedule }) => schedule === wanted);
  const reruns = isPlain
    ? NO_RERUNS
    : await planReruns(callerOf(owner, new Date(from - 1)), from, to, outside.serviceHost, dice);
  const followers = isPlain ? [] : await planChains(owner, on("once"), on("cron"), dice);
  return { from, to, tasks, triggers, reruns, followers };
}
export type Plan = Awaited<ReturnType<typeof planTasks>>;

/** Thousands take a while to make, so they are given their times afterwards. */
async function moveIntervals(tasks: PlannedTask[], end: { until: string }) {
  const firsts = tasks.map(({ id, dueTimes }) => ({ id, at: new Date(dueTimes[0]) }));
  await db().$executeRaw`
    UPDATE tasks SET next_run_at = first.at, anchor_at = first.at - interval '1 minute',
                     schedule = schedule::jsonb || ${JSON.stringify({ end })}::jsonb
    FROM json_to_recordset(${JSON.stringify(firsts)}::json) AS first(id uuid, at timestamptz) WHERE tasks.id = first.id`;
}
