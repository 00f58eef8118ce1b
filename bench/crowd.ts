// Many text tasks due at one instant.

import pg from "pg";
import { type Actor, findActor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { createAccount } from "@/features/accounts/server/sign-up";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { sql } from "../tests/support/postgres";
import { addTasks, timeToLastResult, writeRuns } from "./fill";
import { graphileWorker, pgBoss, pgBossAtOnce, type Queue } from "./peers";
import { count, type Finding, ms, seconds, timed, times } from "./report";
import { type Install, type Lab, makeAllDue, momentWhen, newInstall, sleepUntil, withServer } from "./rig";

const CROWD = 10_000;
const LARGE_CROWD = 100_000;
const EMBEDDED_CROWD = 1000;
const HISTORY = 1000;
const PEER_LEAD_MS = 4000;
const EMBEDDED_LEAD_MS = 15_000;
const NEIGHBOUR_AFTER_MS = 100;

const withTasks = (lab: Lab, tasks: number): Promise<Install> =>
  newInstall(lab, "postgres", async (owner) => {
    await addTasks(owner, tasks);
    // On empty tables, each connection would keep a plan that checks every new key by reading them whole.
    await db().$executeRawUnsafe(
      writeRuns(`id IN (SELECT id FROM tasks LIMIT ${HISTORY})`, "now() - interval '1 day'"),
    );
  });

async function timeCarillon(lab: Lab, tasks: number): Promise<number> {
  const install = await withTasks(lab, tasks);
  return withServer(install.env, async () => timeToLastResult(install, await makeAllDue(install), HISTORY + tasks));
}

async function timePeer(lab: Lab, queue: Queue, statementPer: "job" | "batch"): Promise<number> {
  const { url } = await withTasks(lab, CROWD);
  const pool = new pg.Pool({ connectionString: url, max: 10 });
  const text = writeRuns(statementPer === "job" ? "id = $1" : "id = ANY($1)", "now()");
  const write = (ids: string | string[]): Promise<unknown> => pool.query({ name: "fire", text, values: [ids] });

  const at = new Date(Date.now() + PEER_LEAD_MS);
  const jobs = (await sql(url, "SELECT id FROM tasks")).map(({ id }) => ({ id, at }));
  let left = CROWD;
  const running = await queue(url, jobs, async (batch) => {
    const ids = batch.map(({ id }) => id);
    await (statementPer === "job" ? Promise.all(ids.map(write)) : write(ids));
    left -= batch.length;
  });
  const end = await momentWhen(async () => left <= 0, 5);
  await running.stop();
  await pool.end();
  return end - +at;
}

export async function crowd(lab: Lab): Promise<Finding[]> {
  const { url } = await withTasks(lab, CROWD);
  const floor = await timed(() => sql(url, writeRuns("true", "now()")));
  const graphile = await timePeer(lab, graphileWorker, "job");
  const boss = await timePeer(lab, pgBoss, "job");
  // In two polls, and in one.
  const bossBatched = Math.min(await timePeer(lab, pgBoss, "batch"), await timePeer(lab, pgBossAtOnce, "batch"));
  const ours = await timeCarillon(lab, CROWD);
  const large = await timeCarillon(lab, LARGE_CROWD);
  return [
    {
      work: `${count(CROWD)} text tasks at one instant`,
      measured: seconds(ours),
      beside: `pg-boss by the batch ${seconds(bossBatched)}`,
      target: [`ahead of it (${times(bossBatched, ours)})`, ours < bossBatched],
    },
    {
      work: "The same, against a statement for each job",
      measured: seconds(ours),
      beside: `pg-boss ${seconds(boss)}, graphile-worker ${seconds(graphile)}`,
      target: [`4× pg-boss (${times(boss, ours)})`, boss >= 4 * ours],
    },
    {
      work: "The same, against one statement",
      measured: seconds(ours),
      beside: `the floor ${seconds(floor)}`,
      target: [`within 3× (${times(ours, floor)})`, ours <= 3 * floor],
    },
    {
      work: `${count(LARGE_CROWD)} text tasks at one instant`,
      measured: seconds(large),
      target: [`within 12× of ${count(CROWD)} (${times(large, ours)})`, large <= 12 * ours],
    },
  ];
}

export async function embeddedCrowd(lab: Lab): Promise<Finding[]> {
  let due = new Date();
  const { env } = await newInstall(lab, "embedded", async (owner) => {
    await addTasks(owner, EMBEDDED_CROWD);
    due = new Date(Date.now() + EMBEDDED_LEAD_MS);
    await db().task.updateMany({ data: { nextRunAt: due } });
  });
  const taken = await withServer(env, async ({ api }) => {
    const runs = async (query: string): Promise<unknown[]> => (await api("GET", `/runs?${query}`)).body.items;
    await runs("limit=1");
    if (Date.now() > +due) throw new Error("The machine is too busy to start the server in time.");
    await sleepUntil(due);
    const hasEnded = async (): Promise<boolean> =>
      (await runs("status=succeeded&limit=1")).length > 0 && (await runs("status=claimed&limit=1")).length === 0;
    const end = await momentWhen(hasEnded, 50);
    const ended = (await runs(`status=succeeded&limit=${EMBEDDED_CROWD}`)) as { finishedAt: string }[];
    if (ended.filter(({ finishedAt }) => Date.parse(finishedAt) <= end).length < EMBEDDED_CROWD)
      throw new Error("Some runs had not succeeded when the crowd seemed to be over.");
    return end - +due;
  });
  const work = `${count(EMBEDDED_CROWD)} text tasks at one instant, embedded`;
  return [{ work, measured: seconds(taken), target: ["2 s", taken <= 2000] }];
}

export async function fairness(lab: Lab): Promise<Finding[]> {
  let neighbourId = "";
  const install = await newInstall(lab, "postgres", async (owner) => {
    await addTasks(owner, CROWD);
    const account = { name: "B", email: "b@example.com", passwordHash: "", isInstanceAdmin: false };
    const neighbour = callerOf((await findActor(await createAccount(db(), account))) as Actor);
    const schedule = { kind: "interval", everySeconds: 86_400 } as const;
    neighbourId = (await createTask(neighbour, { name: "Lone", type: "text", prompt: "Hello", schedule })).id;
  });
  const late = await withServer(install.env, async () => {
    const crowdDue = await makeAllDue(install);
    const due = new Date(+crowdDue + NEIGHBOUR_AFTER_MS);
    await sql(install.url, "UPDATE tasks SET next_run_at = $1 WHERE id = $2", [due, neighbourId]);
    await timeToLastResult(install, due, CROWD + 1);
    const [run] = await sql(install.url, "SELECT started_at FROM runs WHERE task_id = $1", [neighbourId]);
    return run.started_at - +due;
  });
  const work = `One fire in another workspace, ${NEIGHBOUR_AFTER_MS} ms into a crowd of ${count(CROWD)}`;
  return [{ work, measured: `starts after ${ms(late)}`, target: ["1 s", late <= 1000] }];
}
