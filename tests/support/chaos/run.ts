// Runs real servers through seeded faults, then checks the promises.
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "@/server/database/open";
import { loadSettings } from "@/server/settings";
import { root } from "../programs";
import { initEnv, type TestServer } from "../server";
import { eventually } from "../wait";
import { check } from "./check";
import { diceFor } from "./dice";
import { createFleet } from "./fleet";
import { LEASE_SECONDS } from "./kills";
import { sumOf, tally } from "./outcomes";
import { startOutside } from "./outside";
import { editTasks, sendEvents } from "./people";
import { askForReruns, settleReruns } from "./reruns";
import type { Trouble } from "./scene";
import { planTasks } from "./tasks";

// A fire may wait seven and a half minutes for a busy conversation before it is skipped.
const SETTLE_LIMIT_MS = 600_000;
const METRICS_TOKEN = "a-token-for-the-metrics-0123456789";

export type Chaos = {
  seed: number;
  seconds: number;
  firesPerSecond: number;
  settings: Record<string, string>;
  servers: number;
  /** Those of one server alone. */
  settingsOf?(place: number): Record<string, string>;
  trouble: Trouble;
};

export async function runChaos({ seed, seconds, firesPerSecond, settings, servers, settingsOf, trouble }: Chaos) {
  const dice = diceFor(seed);
  const { clock } = trouble;
  const outside = await startOutside(dice, clock?.latestTime ?? Date.now);
  const env = {
    ...settings,
    ...initEnv,
    ...outside.env,
    CARILLON_SECRET: "a secret that all the servers share",
    CARILLON_LEASE_SECONDS: String(LEASE_SECONDS),
    CARILLON_METRICS_TOKEN: METRICS_TOKEN,
    // Some scripts break at every fire, and each such fire is to be rescued.
    CARILLON_MAX_RESCUES_PER_DAY: "1440",
  };
  const fleet = createFleet(servers, (place) => ({ ...env, ...settingsOf?.(place) }));
  const over = new AbortController();
  try {
    const workload = { seconds: clock?.seconds ?? seconds, firesPerSecond, isPlain: Boolean(clock) };
    const plan = await withDatabase(env, () => planTasks(workload, outside, dice));
    await fleet.startAll();
    await sleep(Math.max(0, plan.from - Date.now()));

    const scene = { fleet, outside, dice, from: plan.from, to: plan.to };
    const [caused, broken, before] = [[] as string[], [] as string[], machineTime()];
    const tell = { did: (fault: string) => caused.push(fault), broke: (promise: string) => broken.push(promise) };
    const [pausedTaskIds, events] = await Promise.all([
      editTasks(scene, plan.tasks, over.signal),
      sendEvents(scene, plan.triggers, over.signal),
      clock ? null : askForReruns(scene, plan.reruns),
      trouble.cause(scene, tell).finally(() => over.abort()),
    ]);
    const after = machineTime();
    outside.isCalm = true;
    await fleet.allBack();
    await settleReruns(fleet.servers[0], plan.reruns, SETTLE_LIMIT_MS);
    await settle(fleet.servers[0], plan.to);
    fleet.assertAlive();
    await fleet.endAll("stop");

    const done = { outside, pausedTaskIds, events, hasClockMoved: Boolean(clock) };
    const { faults, counts } = await withDatabase(env, () => check(plan, done));
    const cpuSeconds = { idle: Math.round(after.idle - before.idle), busy: Math.round(after.busy - before.busy) };
    return { faults: [...broken, ...faults], counts: { ...counts, caused: tally(caused), cpuSeconds } };
  } finally {
    await fleet.endAll("kill");
    await outside.stop();
  }
}

async function withDatabase<Result>(env: Record<string, string>, work: () => Promise<Result>) {
  const database = await openDatabase(loadSettings(env), root);
  return work().finally(database.close);
}

/** In seconds, over all cores. */
function machineTime() {
  const total = (of: (times: Record<string, number>) => number) =>
    cpus().reduce((sum, { times }) => sum + of(times), 0) / 1000;
  return { idle: total(({ idle }) => idle), busy: total(({ idle, ...rest }) => sumOf(rest)) };
}

/** Resumes what is paused, and waits until all has ended. What is still open at the limit is for the check to name. */
async function settle({ api, url }: TestServer, to: number) {
  await eventually(async () => {
    const paused = (await api("GET", "/tasks?status=paused&limit=1000")).body.items;
    for (const { id } of paused) await api("POST", `/tasks/${id}/resume`);
    const [soonest] = (await api("GET", "/tasks?status=active&sort=nextRun&limit=1")).body.items;
    const metrics = await (
      await fetch(`${url}/api/metrics`, { headers: { authorization: `Bearer ${METRICS_TOKEN}` } })
    ).text();
    const idle = metrics.match(/^carillon_(open_runs\{.*\}|pending_deliveries) 0$/gm);
    if (paused.length === 0 && !(Date.parse(soonest?.nextRunAt) <= to) && idle?.length === 4) return;
    await sleep(500);
    throw new Error("Not settled");
  }, SETTLE_LIMIT_MS).catch(() => {});
}
