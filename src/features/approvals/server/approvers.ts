import { rolesThatMayOwn } from "@/access/roles";
import type { Transaction } from "@/server/database/client";

/**
 * Puts a task's open requests in its approvers' inboxes, which is what lets them see one. Never a change of a script,
 * which only an owner may make, nor a request of an earlier owner's run, who did not choose them.
 */
export async function askApprovers(tx: Transaction, taskId: string, now: Date): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, approval_id, created_at)
    SELECT gen_random_uuid(), run.workspace_id, person.user_id, 'approval', run.id, approval.id, ${now}
    FROM task_people person
    JOIN members member ON member.workspace_id = person.workspace_id AND member.user_id = person.user_id
    JOIN tasks task ON task.id = person.task_id
    JOIN runs run ON run.task_id = task.id AND run.finished_at IS NULL AND run.owner_id = task.owner_id
    JOIN approvals approval ON approval.run_id = run.id AND approval.decision IS NULL AND approval.script IS NULL
    WHERE person.task_id = ${taskId}::uuid AND person.duty = 'approver'
      AND member.role::text = ANY(${rolesThatMayOwn("approval:decide")}::text[])
    ON CONFLICT (approval_id, user_id) WHERE approval_id IS NOT NULL DO NOTHING`;
}

/** Takes back what these members were asked, except about runs of their own. */
export async function stopAsking(tx: Transaction, taskId: string, userIds: string[]): Promise<void> {
  for (const userId of userIds)
    await tx.inboxItem.deleteMany({ where: { userId, kind: "approval", run: { taskId, ownerId: { not: userId } } } });
}
