import type { Actor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { readableAmong } from "@/access/results";
import type { AlertReason } from "@/features/alerts/rules";
import { explainAlert } from "@/features/alerts/server/explain";
import { wordOutcome } from "@/features/approvals/server/outcome";
import { WORDED, wordsOfRequests } from "@/features/approvals/server/words";
import { Prisma } from "@/generated/prisma/client";
import { explainReason } from "@/i18n/reasons";
import { AppError } from "@/lib/errors";
import type { ById, Count, Page } from "@/lib/schemas";
import { byIndex, eachSlice, inSlices } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import { allOf, asUuid, literal, newestBySql } from "@/server/database/queries";
import { viewFields } from "@/server/database/view-fields";
import { previewOf, problemOf, UNREAD_CAP } from "../rules";
import {
  type InboxItemView,
  type InboxScope,
  inboxItemViewSchema,
  type ListInbox,
  type ReadAll,
  type ReadEach,
} from "../schema";

const { sql } = Prisma;

const WITH_RUN = {
  run: { select: { taskId: true, taskName: true, type: true, conversationId: true, output: true, status: true } },
  approval: { select: { ...WORDED, id: true, decision: true, decidedBy: { select: { name: true } } } },
  task: { select: { name: true, isHeartbeat: true, agentId: true } },
} as const;
type Item = Prisma.InboxItemGetPayload<{ include: typeof WITH_RUN }>;

const IS_OPEN = sql`
  kind = 'approval' AND approval_id IN (
    SELECT approvals.id FROM approvals JOIN runs ON runs.id = run_id WHERE decision IS NULL AND status = 'waiting')`;

function inboxOf({ workspaceId, userId }: Actor, { kind, taskId }: InboxScope = {}): Prisma.InboxItemWhereInput {
  const ofTask = taskId && { taskId: asUuid(taskId) };
  return { workspaceId, userId, kind, ...(ofTask && { AND: { OR: [ofTask, { run: ofTask }] } }) };
}

export async function listInbox(actor: Actor, input: ListInbox): Promise<Page<InboxItemView>> {
  const { kind, taskId, unread, open } = input;
  const items = allOf(
    sql`inbox_items WHERE workspace_id = ${actor.workspaceId}::uuid AND user_id = ${actor.userId}::uuid`,
    kind && sql`kind = ${literal(kind)}`,
    unread !== undefined && (unread ? sql`read_at IS NULL` : sql`read_at IS NOT NULL`),
    open && IS_OPEN,
  );
  // Apart, so that each can go by its own index.
  const ofTask = (id: string): Prisma.Sql[] => [
    sql`${items} AND task_id = ${id}::uuid`,
    sql`${items} AND run_id IN (SELECT id FROM runs WHERE task_id = ${id}::uuid)`,
  ];
  const page = await newestBySql(
    sql`created_at`,
    input,
    (head) => (taskId ? ofTask(asUuid(taskId)) : [items]).map(head),
    (where) => db().inboxItem.findMany({ where, include: WITH_RUN }),
  );
  return { ...page, items: page.items.map(await itemViewer(actor, page.items)) };
}

export async function getInboxItem(actor: Actor, { id }: ById): Promise<InboxItemView> {
  const item = await loadItem(actor, id);
  return (await itemViewer(actor, [item]))(item);
}

export async function countUnread(actor: Actor): Promise<Count> {
  const where = { ...inboxOf(actor), readAt: null };
  return { count: await db().inboxItem.count({ where, orderBy: { createdAt: "desc" }, take: UNREAD_CAP }) };
}

export async function markRead(caller: Caller, { id }: ById): Promise<InboxItemView> {
  const where = { ...inboxOf(caller), id: asUuid(id), readAt: null };
  await db().inboxItem.updateMany({ where, data: { readAt: caller.clock() } });
  return getInboxItem(caller, { id });
}

/** Passes over an item that is gone, unless they all are. */
export async function markEachRead(caller: Caller, { ids }: ReadEach): Promise<Count> {
  const where = { ...inboxOf(caller), id: { in: ids.map(asUuid) } };
  if ((await db().inboxItem.count({ where })) === 0) {
    throw new AppError("not_found", "inbox.errors.notFound", { field: "ids" });
  }
  let count = 0;
  await eachSlice(where.id.in, async (some) => {
    const unread = { ...where, id: { in: some }, readAt: null };
    count += (await db().inboxItem.updateMany({ where: unread, data: { readAt: caller.clock() } })).count;
  });
  return { count };
}

export async function markUnread(actor: Actor, { id }: ById): Promise<InboxItemView> {
  await db().inboxItem.updateMany({ where: { ...inboxOf(actor), id: asUuid(id) }, data: { readAt: null } });
  return getInboxItem(actor, { id });
}

/** Newest first and in slices, so what its owner is looking at is read at once, however many there are. */
export async function markAllRead(caller: Caller, { upTo, ...scope }: ReadAll): Promise<Count> {
  const { id, createdAt } = await loadItem(caller, upTo, "upTo");
  const noNewer = [{ createdAt: { lt: createdAt } }, { createdAt, id: { lte: id } }];
  const [readAt, unread] = [caller.clock(), { ...inboxOf(caller, scope), readAt: null, OR: noNewer }];
  let [count, latest] = [0, createdAt];
  await inSlices((take) =>
    byIndex(async (tx) => {
      const where = { ...unread, createdAt: { lte: latest } };
      const select = { id: true, createdAt: true };
      const items = await tx.inboxItem.findMany({ where, select, orderBy: { createdAt: "desc" }, take });
      latest = items.at(-1)?.createdAt ?? latest;
      count += await tx.$executeRaw`
        UPDATE inbox_items SET read_at = ${readAt}
        WHERE id = ANY(${items.map(({ id }) => id)}::uuid[]) AND (read_at IS NULL) IS TRUE`;
      return items.length;
    }),
  );
  return { count };
}

async function loadItem(actor: Actor, id: string, field?: string): Promise<Item> {
  const item = await db().inboxItem.findFirst({ where: { ...inboxOf(actor), id: asUuid(id) }, include: WITH_RUN });
  if (!item) throw new AppError("not_found", "inbox.errors.notFound", { field });
  return item;
}

async function itemViewer(actor: Actor, items: Item[]): Promise<(item: Item) => InboxItemView> {
  const words = await wordsOfRequests(
    actor,
    items.flatMap(({ approval }) => approval ?? []),
  );
  const runIds = items.flatMap(({ runId }) => runId ?? []);
  const readable = await readableAmong(db(), actor, runIds);
  return ({ run, task, approval, ...item }) => {
    const reason = item.reason as AlertReason | null;
    const readsResult = item.runId !== null && readable.has(item.runId);
    return {
      ...viewFields(inboxItemViewSchema, item),
      taskId: item.taskId ?? run?.taskId ?? null,
      taskName: run?.taskName ?? task?.name ?? null,
      preview: run?.output && readsResult ? previewOf(run.output, run.type) : null,
      reason: reason && explainAlert(reason, actor.locale, readsResult),
      headline: explainReason(reason, actor.locale, readsResult),
      reasonCode: reason?.code ?? null,
      problem: reason && problemOf(reason),
      taskOwnerId: reason?.code === "tasksNeedOwner" ? String(reason.values?.ownerId) : null,
      connectionId: reason?.code === "alertLapsed" ? String(reason.values?.connectionId) : null,
      heartbeatAgentId: task?.isHeartbeat ? task.agentId : null,
      approval: approval && {
        tool: approval.tool,
        words: words.get(approval.id) ?? null,
        open: approval.decision === null && run?.status === "waiting",
        outcome: approval.decision && wordOutcome(approval.decision, approval, actor.locale),
      },
    };
  };
}
