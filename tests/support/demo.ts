import { type Actor, findActor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { claimDue } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { createInitialUser } from "@/features/accounts/server/initial-user";
import { createTopic } from "@/features/conversations/server/topics";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { openDatabase } from "@/server/database/open";
import { log } from "@/server/log";
import { loadSettings } from "@/server/settings";
import { startMockModel } from "./mock-model";
import { root } from "./programs";
import { call, inTurn, resultsIn } from "./scripts";
import { initEnv } from "./server";

export const DEMO_ZONE = "Europe/London";
const DAY_MS = 86_400_000;

const ANSWER = `Three changes shipped, and nothing is blocked.

| Area | Change |
| --- | --- |
| Billing | Invoices now show tax by line |
| Search | Results load **40% faster** |

One issue has waited three days for a reply.`;

const cron = (expression: string) => ({ kind: "cron", cron: expression, timezone: DEMO_ZONE }) as const;

/** Fills a database with some days of history, made by the real engine on a mock model. `suffix` ends every name. */
export async function seedDemo(storage: Record<string, string>, { days = 9, suffix = "" } = {}) {
  let checks = 0;
  const answer = inTurn(call("list_tasks", { search: `report${suffix}` }), `${ANSWER}${suffix}`);
  const model = await startMockModel((request) => {
    if (request.prompt.includes("pool") && resultsIn(request).length === 0) checks += 1;
    const isBroke = request.prompt.includes("pool") && checks % 49 === 13;
    return isBroke ? { status: 402, error: { message: "Insufficient balance" } } : answer(request);
  });
  log.level = "silent";
  const settings = loadSettings({ ...storage, ...initEnv, ...model.env });
  const database = await openDatabase(settings, root);
  await createInitialUser(settings);
  await db().user.updateMany({ data: { name: `Owner${suffix}`, timezone: DEMO_ZONE } });
  await db().workspace.updateMany({ data: { name: `Platform team${suffix}` } });
  const owner = callerOf((await findActor({})) as Actor);
  const topic = await createTopic(owner, { name: `Operations${suffix}` });

  const now = Date.now();
  const inDays = (count: number) => `${new Date(now + count * DAY_MS).toISOString().slice(0, 10)}T14:00:00Z`;
  const inTopic = { mode: "new", topicId: topic.id } as const;
  const tasks = [
    { name: "Quarterly report", prompt: "Draft the quarterly report.", schedule: { kind: "once", runAt: inDays(4) } },
    {
      name: "Renew the certificates",
      type: "text",
      prompt: "Renew them.",
      schedule: cron("0 10 1 * *"),
      enabled: false,
    },
    { name: "Weekly issue digest", prompt: "List last week's issues.", schedule: cron("30 9 * * 1"), target: inTopic },
    { name: "Stand-up reminder", type: "text", prompt: "Stand-up in five minutes.", schedule: cron("55 9 * * 1,3,5") },
    {
      name: "Database check",
      prompt: "Check the pool.",
      schedule: { kind: "interval", everySeconds: 21_600 },
      target: inTopic,
    },
    {
      name: "Morning summary",
      prompt: "Summarise yesterday: what shipped, and what is blocked.",
      schedule: cron("0 9 * * 1-5"),
    },
  ];
  for (const [place, task] of tasks.entries()) {
    const created = new Date(Math.floor(now / DAY_MS - days) * DAY_MS + place * 60_000);
    await createTask(callerOf(owner, created), { ...task, name: task.name + suffix, prompt: task.prompt + suffix });
  }

  for (;;) {
    const { nextRunAt: due } = (await db().task.aggregate({ where: { status: "active" }, _min: { nextRunAt: true } }))
      ._min;
    if (+due > now) break;
    await claimDue(due);
    await startRuns(() => due);
    for (const { id } of await db().run.findMany({ where: { status: "running" } })) while (await advanceRun(id));
  }
  // The steps were taken just now, so their times are moved back to their runs'.
  await db().$executeRaw`
    WITH moved AS (
      UPDATE runs SET finished_at = started_at + interval '4.2 s' WHERE type = 'agent' RETURNING *
    ), steps AS (
      UPDATE run_steps SET started_at = moved.started_at + index * interval '1.4 s',
                           finished_at = moved.started_at + (index + 1) * interval '1.4 s'
      FROM moved WHERE run_id = moved.id
    ), said AS (
      UPDATE messages SET created_at = moved.finished_at FROM moved WHERE run_id = moved.id
    ), filed AS (
      UPDATE inbox_items SET created_at = moved.finished_at FROM moved WHERE run_id = moved.id
    )
    UPDATE conversations SET last_message_at = moved.finished_at FROM moved WHERE conversations.id = moved.conversation_id`;
  await db().inboxItem.updateMany({
    where: { createdAt: { lt: new Date(now - DAY_MS) } },
    data: { readAt: new Date(now) },
  });

  const run = await db().run.findFirstOrThrow({
    where: { status: "succeeded", type: "agent" },
    orderBy: { scheduledFor: "desc" },
    include: { inboxItems: true, workspace: true },
  });
  const task = await db().task.findFirstOrThrow({ orderBy: { createdAt: "desc" } });
  await database.close();
  await model.stop();
  const ids = {
    task: task.id,
    run: run.id,
    conversation: run.conversationId,
    inboxItem: run.inboxItems[0].id,
    topic: topic.id,
  };
  return { base: `/w/${run.workspace.slug}`, ids };
}
