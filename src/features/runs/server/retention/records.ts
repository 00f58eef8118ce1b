import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { type Age, type Heap, some, type Walk } from "./walk";

const { sql } = Prisma;

const AWAITS_ANSWER = some(sql`approvals JOIN runs ON runs.id = approvals.run_id
  WHERE approvals.id = old.approval_id AND runs.finished_at IS NULL`);

const inWorkspace = ({ workspaceId }: Age): Prisma.Sql => sql`workspace_id = ${workspaceId}::uuid`;

export async function inbox(age: Age): Promise<Walk[]> {
  const members = await db().member.findMany({ where: { workspaceId: age.workspaceId }, select: { userId: true } });
  return members.map(({ userId }) => ({
    table: "inbox_items",
    date: "created_at",
    within: sql`${inWorkspace(age)} AND user_id = ${userId}::uuid`,
    // The home page explains what is still wrong by its alert.
    goes: sql`NOT (${AWAITS_ANSWER}
      OR ${some(sql`deliveries WHERE inbox_item_id = old.id AND (status = 'pending' OR awaits_outcome)`)}
      OR old.kind = 'alert' AND ${some(sql`incidents WHERE task_id = old.task_id AND opened_at <= old.created_at`)})`,
    counted: "inboxItems",
    remove: (tx, ids) => tx.inboxItem.deleteMany({ where: { id: { in: ids } } }),
  }));
}

export function deliveries(age: Age): (Walk | Heap)[] {
  return [
    {
      table: "deliveries",
      date: "created_at",
      within: inWorkspace(age),
      goes: sql`old.status <> 'pending' AND old.finished_at < ${age.cutoff} AND (old.reviewed OR old.kind <> 'result')
        AND NOT (old.awaits_outcome OR ${AWAITS_ANSWER})`,
      counted: "deliveries",
      // Someone may be sending one again, which takes no lock.
      remove: (tx, ids) => tx.delivery.deleteMany({ where: { id: { in: ids }, status: { not: "pending" } } }),
    },
    {
      table: "delivery_lanes",
      where: sql`channel_id IN (SELECT id FROM channels WHERE ${inWorkspace(age)}) AND available_at < ${age.cutoff}
        AND NOT ${some(sql`deliveries WHERE lane = old.lane AND status = 'pending'`)}`,
    },
  ];
}

export function auditTrail(age: Age): (Walk | Heap)[] {
  const { cutoff } = age;
  const earlier = sql`task_revisions WHERE task_id = old.id AND number < old.revision AND created_at < ${cutoff}`;
  return [
    { table: "invitations", where: sql`${inWorkspace(age)} AND expires_at < ${cutoff}` },
    {
      table: "audit_events",
      date: "created_at",
      within: inWorkspace(age),
      // Such an event is what stops a former member from coming back by an earlier invitation.
      goes: sql`NOT (old.action IN ('member.removed', 'member.left')
        AND ${some(sql`invitations WHERE ${inWorkspace(age)} AND created_at <= old.created_at AND expires_at >= ${cutoff}`)})`,
      counted: "auditEvents",
      remove: (tx, ids) => tx.auditEvent.deleteMany({ where: { id: { in: ids } } }),
    },
    {
      table: "tasks",
      date: "created_at",
      within: inWorkspace(age),
      goes: sql`old.revision > 1 AND ${some(earlier)}`,
      counted: "revisions",
      weight: sql`(SELECT count(*) FROM ${earlier})`,
      async remove(tx, ids) {
        const removed = await tx.$executeRaw`
          DELETE FROM task_revisions WHERE (task_id, number) IN (
            SELECT old.id, number FROM tasks old, LATERAL (SELECT number FROM ${earlier}) revision
            WHERE old.id = ANY(${ids}::uuid[]) LIMIT 100)`;
        return removed > 0;
      },
    },
  ];
}

export function usage(age: Age): Heap[] {
  const day = age.cutoff.toISOString().slice(0, 10);
  const where = sql`${inWorkspace(age)} AND day < ${day}::date`;
  return [
    { table: "usage_days", where, counted: "usageTotals" },
    { table: "script_days", where, counted: "usageTotals" },
    { table: "spending", where },
    { table: "reservations", where },
    // A key starts with its period's first day.
    { table: "budget_warnings", where: sql`${inWorkspace(age)} AND left(key, 10) < ${day}` },
  ];
}
