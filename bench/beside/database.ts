// What a member can do that is heavy for the database.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Caller } from "@/access/caller";
import { createTask } from "@/features/tasks/server/create";
import { db, transaction } from "@/server/database/client";
import { inheritedEnv, root } from "../../tests/support/programs";
import { indexEverything } from "../../tests/support/search";
import { OWNER } from "../../tests/support/server";
import { addTasks, writeRuns } from "../fill";
import { count } from "../report";
import { momentWhen } from "../rig";
import { addMessages, SEARCHES } from "../search";
import { type Activity, expectSame, type Scene } from "./measure";

const MESSAGES = Number(process.env.BENCH_MESSAGES ?? 1_000_000);
const RUNS = Number(process.env.BENCH_RUNS ?? 100_000);
const TASKS = 1000;
const JOBS = 500;
const FILE_BYTES = 20_000_000;

/** Without triggers, since checking each row's references would take most of the time. */
const unchecked = (statement: string): Promise<unknown> =>
  transaction(async (tx) => {
    await tx.$executeRaw`SET LOCAL session_replication_role = replica`;
    await tx.$executeRawUnsafe(statement);
  });

/** Each run has its conversation, its message and its unread inbox item. */
async function addRuns(owner: Caller): Promise<void> {
  await addTasks(owner, TASKS);
  for (let hour = RUNS / TASKS; hour > 0; hour -= 1)
    await unchecked(writeRuns("true", `now() - interval '${hour} hours'`));
  await indexEverything();
}

async function carillon({ server, env }: Scene, ...args: string[]): Promise<string> {
  const variables = { ...inheritedEnv, ...env, CARILLON_URL: server.url, CARILLON_API_KEY: OWNER.key };
  const options = { cwd: root, env: variables as NodeJS.ProcessEnv, maxBuffer: 2 ** 30 };
  return (await promisify(execFile)(process.execPath, ["bin/carillon.mjs", ...args], options)).stdout;
}

const untilRemoved = ({ server }: Scene, what: string): Promise<number> =>
  momentWhen(async () => server.output.stdout.includes(`Removed a deleted ${what}`));

export const searching: Activity = {
  doing: `searches ${count(MESSAGES)} messages, and filters each list`,
  async fill(owner) {
    await addTasks(owner, MESSAGES / 100);
    await addMessages(owner, MESSAGES);
    await db().$executeRaw`ANALYZE`;
    await indexEverything();
  },
  async act({ rest, trpc }) {
    for (const end = Date.now() + 8000; Date.now() < end; ) {
      for (const search of Object.values(SEARCHES)) {
        await trpc("GET", "search.find", { search });
        for (const list of ["tasks", "topics", "members", "conversations"]) {
          const { items } = await (await rest("GET", `/${list}?${new URLSearchParams({ search })}`)).json();
          if (list === "conversations" && search === "zeppelin") expectSame("conversations", items.length > 0, true);
        }
      }
    }
  },
};

export const deleting: Activity<string> = {
  doing: `deletes a conversation of ${count(RUNS)} messages and ${count(RUNS / 2)} runs`,
  async fill(owner) {
    const { workspaceId, userId: creatorId } = owner;
    const { id: agentId } = await db().agent.findFirstOrThrow();
    const { id } = await db().conversation.create({ data: { workspaceId, creatorId, agentId, title: "Huge" } });
    await unchecked(`
      WITH made AS (
        INSERT INTO runs (id, workspace_id, owner_id, conversation_id, agent_id, origin, type, status, scheduled_for,
                          started_at, finished_at, input, output, reviewed)
        SELECT gen_random_uuid(), '${workspaceId}', '${creatorId}', '${id}', '${agentId}', 'chat', 'agent', 'succeeded',
               due, due, due, 'What is new?', repeat('Nothing much. ', 20), true
        FROM generate_series(1, ${RUNS / 2}) n, LATERAL (SELECT now() - n * interval '1 minute' AS due) dated
        RETURNING *
      ), stepped AS (
        INSERT INTO run_steps (run_id, index, kind, name, content, started_at, finished_at)
        SELECT id, 0, 'model', 'mock', jsonb_build_object('text', output), started_at, finished_at FROM made
      )
      INSERT INTO messages (id, conversation_id, run_id, role, text)
      SELECT gen_random_uuid(), conversation_id, id, role::message_role, text
      FROM made, LATERAL (VALUES ('user', input), ('assistant', output)) said(role, text)`);
    return id;
  },
  async act(scene, id) {
    await scene.rest("DELETE", `/conversations/${id}`);
    expectSame("as its status", (await scene.server.api("GET", `/conversations/${id}`)).status, 404);
    await untilRemoved(scene, "conversation");
  },
  leftOver: "SELECT FROM conversations WHERE title = 'Huge' UNION ALL SELECT FROM run_steps",
};

export const deletingWorkspace: Activity<string> = {
  doing: `deletes a workspace of ${count(RUNS)} runs`,
  async fill(owner) {
    await addRuns(owner);
    return (await db().workspace.findFirstOrThrow()).name;
  },
  async act(scene, name) {
    await scene.trpc("POST", "team.deleteWorkspace", { name });
    await untilRemoved(scene, "workspace");
  },
  leftOver: "SELECT FROM workspaces WHERE name <> 'Others'",
};

export const markingRead: Activity = {
  doing: `marks ${count(RUNS)} items read`,
  fill: addRuns,
  async act({ rest }) {
    const [newest] = (await (await rest("GET", "/inbox?limit=1")).json()).items;
    const marked = await (await rest("POST", "/inbox/read-all", { upTo: newest.id })).json();
    expectSame("items marked", marked.count, RUNS);
  },
};

export const importing: Activity = {
  doing: `imports ${count(JOBS)} jobs`,
  fill: async () => {},
  async act({ rest }) {
    const jobs = Array.from({ length: JOBS }, (_, n) => ({
      id: `job-${n}`,
      name: `Job ${n}`,
      task_type: "text",
      text: "Stand-up starts in ten minutes.",
      schedule: { type: "cron", cron: `${n % 60} 7 * * mon-fri`, timezone: "Asia/Shanghai" },
      dispatch: { type: "channel", channel: "console", target: { user_id: "default", session_id: `s${n}` } },
    }));
    const files = [{ path: "jobs.json", text: JSON.stringify({ version: 1, jobs }) }];
    const { agents } = await (await rest("POST", "/import/qwenpaw", { files })).json();
    const added = agents[0].items.filter(({ outcome }: { outcome: string }) => outcome === "added");
    expectSame("jobs added", added.length, JOBS);
  },
};

export const exporting: Activity = {
  doing: `exports ${count(RUNS)} runs and ${count(TASKS)} tasks`,
  fill: addRuns,
  async act(scene) {
    const csv = await (await scene.rest("GET", "/runs/export")).text();
    expectSame("lines", csv.trimEnd().split("\r\n").length, RUNS + 1);
    expectSame("tasks", (await carillon(scene, "export")).split("Stand-up starts").length - 1, TASKS);
  },
};

export const backingUp: Activity = {
  doing: `backs up ${count(RUNS)} runs`,
  fill: addRuns,
  async act(scene) {
    const report = await carillon(scene, "backup", `${scene.env.CARILLON_DATA_DIR}/backup.gz`);
    expectSame("to every row being there", Number(/Backed up (\d+) rows/.exec(report)?.[1]) > 4 * RUNS, true);
  },
};

export const writingFiles: Activity<string> = {
  doing: "uploads 100 MB of files, reads them and deletes them",
  async fill(owner) {
    const task = { name: "Report", type: "agent", prompt: "Sum them up.", schedule: { kind: "manual" } } as const;
    return (await createTask(owner, task)).id;
  },
  async act({ rest }, id) {
    const content = Buffer.from(randomBytes(FILE_BYTES / 2).toString("hex"));
    const paths: string[] = [];
    for (const name of "abcde")
      paths.push((await (await rest("POST", `/tasks/${id}/files?name=${name}.txt`, content)).json()).path);
    for (const path of paths) {
      const read = await (await rest("GET", `/tasks/${id}/files/content?path=${path}`)).arrayBuffer();
      expectSame("to the file being as it was sent", content.equals(new Uint8Array(read)), true);
      await rest("DELETE", `/tasks/${id}/files?path=${path}`);
    }
    await sleep(1000);
  },
};

export const pruning: Activity = {
  doing: `has retention remove most of ${count(RUNS)} runs, with their conversations`,
  fill: addRuns,
  async act({ server, rest }) {
    const { runs } = await (await rest("GET", "/retention/preview?runDays=1&conversationDays=1&inboxDays=1")).json();
    // The count is from a sample, and the last day's runs stay.
    expectSame("runs in the preview", Math.abs(runs / (RUNS - 23 * TASKS) - 1) < 0.1, true);
    await rest("PATCH", "/retention", { runDays: 1, conversationDays: 1 });
    await momentWhen(async () => server.output.stdout.includes('"period":"conversationDays"'));
  },
  leftOver: "SELECT FROM conversations WHERE last_message_at < now() - interval '25 hours'",
};
