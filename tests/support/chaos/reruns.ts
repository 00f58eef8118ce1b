// Tasks that are retried or backfilled, and what must hold of them.
import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "@/access/caller";
import { addGrants } from "@/features/approvals/server/grants";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import type { TestServer } from "../server";
import { eventually } from "../wait";
import type { Dice } from "./dice";
import type { Scene } from "./scene";
import { pathOf } from "./scripts";

const HOUR = 3_600_000;
const FIRST_WAIT_MS = 10_000;
const ASKS_APART_MS = 1500;
const MOST_ASKS = 60;
const KINDS = ["recovers", "keeps failing", "writes", "by hand"] as const;

type Retried = { id: string; name: string; kind: (typeof KINDS)[number]; followerId: string };
type Backfilled = { id: string; name: string; dueTimes: number[] };
export type Reruns = { retried: Retried[]; backfilled: Backfilled[]; taskIds: string[] };

export const NO_RERUNS: Reruns = { retried: [], backfilled: [], taskIds: [] };

export async function planReruns(owner: Caller, from: number, to: number, serviceHost: string, dice: Dice) {
  const reruns: Reruns = { retried: [], backfilled: [], taskIds: [] };
  async function add(name: string, fields: object) {
    const { id } = await createTask(owner, { name, prompt: name, schedule: { kind: "manual" }, ...fields });
    reruns.taskIds.push(id);
    return id;
  }

  for (const [n, kind] of [...KINDS, ...KINDS, ...KINDS].entries()) {
    const name = `Retried ${n}`;
    // In the first half, so that the retries meet faults too.
    const runAt = new Date(Math.round(from + (dice(name) * (to - from)) / 2));
    const url = `http://${serviceHost}${pathOf(name, runAt)}/0`;
    const script = `await tools.http_request({ method: "${kind === "writes" ? "POST" : "GET"}", url: "${url}" });
      if (${kind === "recovers"} && Date.now() > ${+runAt + FIRST_WAIT_MS}) return "Recovered";
      throw new Error("Broken on purpose");`;
    const schedule = { kind: "once", runAt: runAt.toISOString() };
    const id = await add(name, { script, schedule, onScriptError: "fail", retries: kind === "by hand" ? 0 : 1 });
    await addGrants(owner, { taskId: id, grants: [{ tool: "http_request", scope: serviceHost }] });
    const followerId = await add(`After ${name}`, { type: "text", after: { taskIds: [id], on: "end" } });
    reruns.retried.push({ id, name, kind, followerId });
  }

  const latest = Math.floor(Date.now() / HOUR - 1) * HOUR;
  for (const [name, fires, fields] of [
    ["Backfilled text", 600, { type: "text" }],
    ["Backfilled script", 40, { script: "return run.dueAt" }],
  ] as const) {
    const id = await add(name, { ...fields, schedule: { kind: "cron", cron: "0 * * * *", timezone: "UTC" } });
    const dueTimes = Array.from({ length: fires }, (_, n) => latest - (fires - 1 - n) * HOUR);
    reruns.backfilled.push({ id, name, dueTimes });
  }
  return reruns;
}

/** Asks for the first `share` of each backfill's range, and for a retry of each first try that is left to a person. */
async function ask({ api }: TestServer, { retried, backfilled }: Reruns, share: number) {
  for (const { id, dueTimes } of backfilled) {
    const [from, to] = [dueTimes[0], dueTimes[Math.floor((dueTimes.length - 1) * share)]].map((at) => new Date(at));
    await api("POST", `/tasks/${id}/backfill`, { from, to });
  }
  for (const { id } of retried.filter(({ kind }) => kind === "by hand")) {
    const first = (await api("GET", `/tasks/${id}/runs`)).body.items.at(-1);
    if (first) await api("POST", `/runs/${first.id}/retry`);
  }
}

/** Asks twice at once, over and over, for ever more of each range. A request that meets a dead server is lost. */
export async function askForReruns({ fleet, dice, to }: Scene, reruns: Reruns) {
  const [start, sent] = [Date.now(), []];
  for (let n = 0; Date.now() < to; n += 1) {
    const share = (Date.now() - start) / (to - start);
    for (const twin of [0, 1]) sent.push(ask(fleet.serving(dice(n, twin)), reruns, share).catch(() => {}));
    await Promise.all([sent.at(-3), sleep(Math.max(ASKS_APART_MS, (to - start) / MOST_ASKS))]);
  }
  await Promise.all(sent);
}

/** Asks for the rest. What is still undone at the limit is for the check to name. */
export async function settleReruns(server: TestServer, reruns: Reruns, limitMs: number) {
  const items = async (path: string) => (await server.api("GET", path)).body.items;
  const isIdle = async () =>
    (await Promise.all(reruns.backfilled.map(({ id }) => items(`/tasks/${id}/backfills`))))
      .flat()
      .every(({ finishedAt }) => finishedAt);
  await eventually(async () => {
    // A task with several backfills going refuses another, and they may end just afterwards.
    const wasIdle = await isIdle();
    await ask(server, reruns, 1);
    const byHand = reruns.retried.filter(({ kind }) => kind === "by hand");
    const tries = await Promise.all(byHand.map(({ id }) => items(`/tasks/${id}/runs`)));
    if (wasIdle && (await isIdle()) && tries.every(({ length }) => length > 1)) return;
    await sleep(500);
    throw new Error("Not settled");
  }, limitMs).catch(() => {});
}

const runsOf = (taskId: string) =>
  db().run.findMany({ where: { taskId }, include: { steps: { where: { kind: "tool" } } }, orderBy: { id: "asc" } });

export async function checkReruns({ retried, backfilled }: Reruns) {
  const faults: string[] = [];
  for (const { id, name, kind, followerId } of retried) {
    const [first, ...retries] = await runsOf(id);
    const fault = (what: string) =>
      faults.push(`${name}, which ${kind === "by hand" ? "is retried by hand" : kind}, ${what}`);
    const hasWritten = kind === "writes" && first.steps.length > 0;
    const wanted = Number(kind === "by hand" || (first.status === "failed" && !hasWritten));
    if (retries.length !== wanted) fault(`has ${retries.length} retries, and should have ${wanted}`);
    for (const retry of retries) {
      if (retry.parentRunId !== first.id || first.retryRunId !== retry.id) fault("is not linked both ways");
      if (+retry.scheduledFor !== +first.scheduledFor) fault("was retried for another due time");
      if (!retry.finishedAt) fault(`was left ${retry.status}`);
      if (kind !== "by hand" && +retry.startedAt < +first.finishedAt + FIRST_WAIT_MS) fault("was retried too soon");
    }
    // A try that is retried by itself starts no follower.
    const ends = kind === "by hand" ? [first, ...retries] : [retries.at(-1) ?? first];
    const followed = (await runsOf(followerId)).map(({ parentRunId }) => parentRunId);
    if (String(followed) !== String(ends.map((run) => run.id)))
      fault(`has ${followed.length} followers, after the wrong tries`);
  }

  for (const { id, name, dueTimes } of backfilled) {
    const runs = (await runsOf(id)).filter(({ origin, status }) => origin === "backfill" && status !== "failed");
    for (const due of new Set([...dueTimes, ...runs.map(({ scheduledFor }) => +scheduledFor)])) {
      const found = runs.filter(({ scheduledFor }) => +scheduledFor === due).map(({ status }) => status);
      if (String(found) !== "succeeded" || !dueTimes.includes(due))
        faults.push(`${name} at ${new Date(due).toISOString()} has the runs [${found}]`);
    }
    for (const [n, run] of runs.slice(1).entries()) {
      const before = runs[n];
      if (
        before.backfillId === run.backfillId &&
        (before.scheduledFor > run.scheduledFor || before.finishedAt > run.startedAt)
      )
        faults.push(`${name} at ${run.scheduledFor.toISOString()} ran out of turn`);
    }
  }
  return faults;
}
