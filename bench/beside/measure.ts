// How late lone fires start in one workspace, while a member of another does something heavy.
import { setTimeout as sleep } from "node:timers/promises";
import { type Actor, findActor } from "@/access/actor";
import { type Caller, callerOf } from "@/access/caller";
import { createWorkspace } from "@/access/create-workspace";
import { createTask } from "@/features/tasks/server/create";
import { db, transaction } from "@/server/database/client";
import { withConnection } from "@/server/database/open";
import { loadSettings } from "@/server/settings";
import { COPY_TASK } from "../../tests/support/crowd";
import { root } from "../../tests/support/programs";
import { OWNER, type TestServer } from "../../tests/support/server";
import { signIn } from "../console";
import { count, type Finding, ms, percentile, seconds } from "../report";
import { type Lab, newInstall, withServer } from "../rig";

const DATABASES = { postgres: "PostgreSQL", embedded: "embedded" } as const;
const MOST_LATE_MS = 100;
// Each fires once a minute, so a fire comes every 107 ms.
const LONE_TASKS = 560;
const LONE = "Lone";
const SETTLE_MS = 3000;
const QUIET_MS = 3000;
const HEALTH_EVERY_MS = 250;

/** `rest` and `trpc` throw unless the request succeeds. */
export type Scene = {
  server: TestServer;
  env: Record<string, string>;
  rest(method: string, path: string, body?: unknown): Promise<Response>;
  trpc(method: "GET" | "POST", procedure: string, input: unknown): Promise<unknown>;
};

export type Activity<Filled = unknown> = {
  /** Ends "Lone fires while a member…". */
  doing: string;
  /** More settings for the server. */
  env?: Record<string, string>;
  /** Runs on the open database, before the server does. */
  fill(owner: Caller): Promise<Filled>;
  /** Does the work as a user would, and throws unless it was done. */
  act(scene: Scene, filled: Filled): Promise<unknown>;
  /** SQL for rows that must be gone once the server has stopped. */
  leftOver?: string;
};

export function expectSame(what: string, found: unknown, expected: unknown): void {
  if (found !== expected) throw new Error(`Expected ${expected} ${what}, and found ${found}.`);
}

async function addLoneTasks(owner: Caller): Promise<void> {
  const { id: workspaceId } = await transaction((tx) => createWorkspace(tx, owner.userId, "Others"));
  const other = callerOf((await findActor({ workspaceId })) as Actor);
  const schedule = { kind: "interval", everySeconds: 60 } as const;
  const { id } = await createTask(other, { name: LONE, type: "text", prompt: "Hello", schedule });
  await db().$executeRawUnsafe(COPY_TASK, id, LONE_TASKS - 1);
  await db().$executeRaw`
    UPDATE tasks SET anchor_at = due - interval '1 minute', next_run_at = due
    FROM (SELECT id, now() + row_number() OVER () * interval '1 minute' / ${LONE_TASKS}::int AS due
          FROM tasks WHERE name = ${LONE}) spread
    WHERE tasks.id = spread.id`;
}

async function sceneOf(server: TestServer, env: Record<string, string>, slug: string): Promise<Scene> {
  const { cookie } = await signIn(server.url);
  async function send(path: string, method: string, headers: object, body?: unknown): Promise<Response> {
    const isBytes = body instanceof Uint8Array;
    const response = await fetch(`${server.url}/api${path}`, {
      method,
      headers: { ...headers, "content-type": isBytes ? "application/octet-stream" : "application/json" },
      body: isBytes ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path} got ${response.status}: ${await response.text()}`);
    return response;
  }
  const scene: Scene = {
    server,
    env,
    rest: (method, path, body) => send(`/v1${path}`, method, { authorization: `Bearer ${OWNER.key}` }, body),
    async trpc(method, procedure, input) {
      const query = method === "GET" ? `?${new URLSearchParams({ input: JSON.stringify(input) })}` : "";
      const headers = { cookie, origin: server.url, "x-workspace": slug };
      const response = await send(`/trpc/${procedure}${query}`, method, headers, query ? undefined : input);
      return (await response.json()).result.data;
    },
  };
  // A route's first request loads its code, which is start-up and not the activity.
  await scene.rest("GET", "/inbox/unread");
  await scene.trpc("GET", "inbox.list", { limit: 1 });
  return scene;
}

type Span = { from: number; to: number; statuses: number[] };

async function watchingHealth({ url }: TestServer, work: () => Promise<unknown>): Promise<Span> {
  const asked: Promise<number>[] = [];
  const ask = (): number => asked.push(fetch(`${url}/api/health`).then(({ status }) => status, Number));
  const timer = setInterval(ask, HEALTH_EVERY_MS);
  const from = Date.now();
  ask();
  await work().finally(() => clearInterval(timer));
  return { from, to: Date.now(), statuses: await Promise.all(asked) };
}

type Fire = { due: number; lateMs: number };

function latenessIn(fires: Fire[], { from, to }: Span): number[] {
  const lateness = fires.filter(({ due }) => due >= from && due <= to).map(({ lateMs }) => lateMs);
  const expected = Math.floor(((to - from) * LONE_TASKS) / 60_000) - 1;
  if (lateness.length < expected) throw new Error(`Only ${lateness.length} of ${expected} fires succeeded.`);
  return lateness;
}

async function measure<Filled>(lab: Lab, kind: keyof typeof DATABASES, activity: Activity<Filled>): Promise<Finding> {
  let [filled, slug] = [undefined as Filled, ""];
  const { env } = await newInstall(lab, kind, async (owner) => {
    filled = await activity.fill(owner);
    ({ slug } = await db().workspace.findUniqueOrThrow({ where: { id: owner.workspaceId } }));
    await addLoneTasks(owner);
  });
  const [quiet, busy] = await withServer({ ...env, ...activity.env }, async (server) => {
    const scene = await sceneOf(server, env, slug);
    await sleep(SETTLE_MS);
    const quiet = await watchingHealth(server, () => sleep(QUIET_MS));
    const busy = await watchingHealth(server, () => activity.act(scene, filled));
    // The last fires may still be waiting.
    await sleep(1000);
    return [quiet, busy] as const;
  });

  const fires = await withConnection(loadSettings(env), root, async (client) => {
    if (activity.leftOver) expectSame("rows left over", (await client.query(activity.leftOver)).rowCount, 0);
    const { rows } = await client.query<Fire>(`
      SELECT extract(epoch FROM scheduled_for)::float8 * 1000 AS due,
             extract(epoch FROM started_at - scheduled_for)::float8 * 1000 AS "lateMs"
      FROM runs WHERE task_name = '${LONE}' AND status = 'succeeded'`);
    return rows;
  });
  const lateness = latenessIn(fires, busy);
  const [median, p99, worst] = [0.5, 0.99, 1].map((share) => percentile(lateness, share)) as [number, number, number];
  const unhealthy = busy.statuses.filter((status) => status !== 200).length;
  const health = unhealthy === 0 ? "health 200" : `health failed ${unhealthy} of ${busy.statuses.length} times`;
  return {
    work: `${count(lateness.length)} lone fires while a member ${activity.doing} (${seconds(busy.to - busy.from)}), ${DATABASES[kind]}`,
    measured: `worst ${ms(worst)} late, p99 ${ms(p99)}, p50 ${ms(median)}; ${health}`,
    beside: `With no activity: worst ${ms(percentile(latenessIn(fires, quiet), 1))}`,
    target: [`${MOST_LATE_MS} ms, and health 200`, worst <= MOST_LATE_MS && unhealthy === 0],
  };
}

/** A part of the benchmark: the activity on each database, or only on the one that `BENCH_DATABASE` names. */
export function beside<Filled>(activity: Activity<Filled>): (lab: Lab) => Promise<Finding[]> {
  return async (lab) => {
    const findings: Finding[] = [];
    for (const kind of ["postgres", "embedded"] as const)
      if ((process.env.BENCH_DATABASE ?? kind) === kind) findings.push(await measure(lab, kind, activity));
    return findings;
  };
}
