// What a run costs in an install of many workspaces, against the same tasks in one.

import type { Caller } from "@/access/caller";
import { db } from "@/server/database/client";
import { sql } from "../tests/support/postgres";
import { addTasks, skipIndexing, timeToLastResult } from "./fill";
import { count, type Finding, times } from "./report";
import { type Install, type Lab, makeAllDue, NOTICE_MS, newInstall, sleepUntil, usageOf, withServer } from "./rig";

const WORKSPACES = 10_000;
const LONE_FIRES = 200;
const APART_MS = 25;

/** Gives each task but the first few a workspace and an agent of its own. */
const SPREAD_OUT = `
  WITH moved AS (
    UPDATE tasks SET workspace_id = id, agent_id = id WHERE id IN (SELECT id FROM tasks ORDER BY id OFFSET ${LONE_FIRES})
    RETURNING id, owner_id
  ), made AS (
    INSERT INTO workspaces SELECT copy.* FROM moved, workspaces, jsonb_populate_record(
      workspaces, jsonb_build_object('id', moved.id, 'slug', moved.id)) copy
  ), joined AS (
    INSERT INTO members (workspace_id, user_id, role) SELECT id, owner_id, 'owner' FROM moved
  )
  INSERT INTO agents SELECT copy.* FROM moved, agents, jsonb_populate_record(
    agents, jsonb_build_object('id', moved.id, 'workspace_id', moved.id)) copy`;

async function fillWorkspaces(owner: Caller, isSpread: boolean): Promise<void> {
  await addTasks(owner, WORKSPACES + LONE_FIRES);
  if (isSpread) await db().$executeRawUnsafe(SPREAD_OUT);
  // Moving the tasks doubles their table, which would change the plans.
  await db().$executeRawUnsafe("VACUUM FULL tasks");
  await skipIndexing();
}

/** Processor time so far, of the server and of each of its connections to the database. */
async function cpuByProcess({ url }: Install, serverPid: number | undefined): Promise<Map<unknown, number>> {
  const text = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
  const pids = [serverPid, ...(await sql(url, `${text} AND backend_type = 'client backend'`)).map(({ pid }) => pid)];
  return new Map(pids.map((pid) => [pid, usageOf(pid).cpuMs]));
}

/** The processor time of a fire, for the tasks that come after the first `skipped`, one after another. */
async function costAlone(install: Install, serverPid: number | undefined, skipped: number): Promise<number> {
  const first = new Date(Date.now() + NOTICE_MS);
  const [{ runs }] = await sql(install.url, "SELECT count(*)::int AS runs FROM runs");
  await sql(
    install.url,
    `UPDATE tasks SET next_run_at = $1::timestamptz + (place - 1) * interval '${APART_MS} ms'
     FROM unnest(ARRAY(SELECT id FROM tasks ORDER BY id OFFSET $2 LIMIT ${LONE_FIRES})) WITH ORDINALITY AS fire(id, place)
     WHERE tasks.id = fire.id`,
    [first, skipped],
  );
  await sleepUntil(+first - 200);
  const before = await cpuByProcess(install, serverPid);
  await timeToLastResult(install, new Date(+first + LONE_FIRES * APART_MS), runs + LONE_FIRES);
  await sleepUntil(Date.now() + 100);
  const after = [...(await cpuByProcess(install, serverPid))];
  return after.reduce((sum, [pid, cpuMs]) => sum + cpuMs - (before.get(pid) ?? 0), 0) / LONE_FIRES;
}

async function costsOf(lab: Lab, isSpread: boolean): Promise<number[]> {
  const install = await newInstall(lab, "postgres", (owner) => fillWorkspaces(owner, isSpread));
  return withServer(install.env, async ({ pid }) => {
    const inOne = await costAlone(install, pid, 0);
    const inEach = await costAlone(install, pid, LONE_FIRES);
    const tasks = WORKSPACES + LONE_FIRES;
    const crowd = await timeToLastResult(install, await makeAllDue(install), tasks + 2 * LONE_FIRES);
    return [inOne, inEach, crowd / tasks];
  });
}

export async function workspaces(lab: Lab): Promise<Finding[]> {
  const [few, many] = [await costsOf(lab, false), await costsOf(lab, true)];
  const rows = [
    `Processor time of a lone fire, beside ${count(WORKSPACES)} idle workspaces with a task each`,
    "The same, with each fire in another workspace",
    "Time for each run, when all those workspaces fire at one instant",
  ];
  return rows.map((work, row) => {
    const [one, ours] = [few[row] as number, many[row] as number];
    return {
      work,
      measured: `${ours.toPrecision(2)} ms`,
      beside: `the same tasks in one workspace ${one.toPrecision(2)} ms`,
      target: [`within 1.2× (${times(ours, one)})`, ours <= 1.2 * one],
    };
  });
}
