import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { RunRules } from "@/features/runs/run-rules";
import { nextFire } from "@/features/schedules/rules";
import { TASK_DEFAULTS } from "@/features/tasks/schema";
import { editTask } from "@/features/tasks/server/edit";
import { recordRevision } from "@/features/tasks/server/record-revision";
import { jsonColumn } from "@/features/tasks/server/settings";
import { takeOver } from "@/features/tasks/server/take-over";
import { openOwnConversation } from "@/features/tasks/server/transitions";
import type { Task } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { LockedTx } from "@/ledger/lock";
import { type BeatSchedule, graceSecondsOf } from "../rules";
import type { HeartbeatSettings } from "../schema";

// The task behind a heartbeat.

export type Wanted = { settings: HeartbeatSettings; schedule: BeatSchedule };

const RULES: RunRules = { quiet: true };

function taskFields({
  settings,
  schedule,
}: Wanted): Pick<Task, "prompt" | "saveToInbox" | "graceSeconds" | "timeoutSeconds"> {
  return {
    prompt: settings.checklist,
    saveToInbox: settings.target !== "main",
    graceSeconds: graceSecondsOf(schedule),
    timeoutSeconds: settings.timeoutSeconds,
  };
}

export async function createHeartbeat(
  tx: LockedTx,
  owner: Actor,
  { agentId, isOn, ...wanted }: Wanted & { agentId: string; isOn: boolean },
  now: Date,
): Promise<void> {
  const { schedule, settings } = wanted;
  const { every, target, allowGroupChats, budget } = settings;
  const agent = await tx.agent.findUniqueOrThrow({ where: { id: agentId }, select: { name: true } });
  const created = await tx.task.create({
    data: {
      ...TASK_DEFAULTS,
      ...taskFields(wanted),
      workspaceId: owner.workspaceId,
      ownerId: owner.userId,
      agentId,
      isHeartbeat: true,
      name: translate(owner.locale, "heartbeat.taskName", { agent: agent.name }),
      type: "agent",
      targetMode: "fixed",
      runRules: RULES,
      budget: jsonColumn(budget),
      schedule,
      anchorAt: now,
      status: isOn ? "active" : "paused",
      // One that has never been on has missed nothing.
      nextRunAt: isOn ? nextFire(schedule, now, now) : null,
      createdAt: now,
      updatedAt: now,
      heartbeat: { create: { agentId, every, target, allowGroupChats } },
    },
  });
  const task = await openOwnConversation(tx, created);
  await recordRevision(tx, owner, task, now);
  await recordAudit(tx, owner, "task.created", [task]);
}

/** Makes the actor its owner, if they weren't. That leaves it paused. */
export async function editHeartbeat(
  tx: LockedTx,
  actor: Actor,
  stored: Task,
  wanted: Wanted,
  now: Date,
): Promise<Task> {
  const { every, target, allowGroupChats, budget } = wanted.settings;
  const owned = stored.ownerId === actor.userId ? stored : await takeOver(tx, actor, stored, now);
  const housed = owned.conversationId ? owned : await openOwnConversation(tx, owned);
  const before = await tx.heartbeat.findUniqueOrThrow({ where: { taskId: stored.id } });
  await tx.heartbeat.update({ where: { taskId: stored.id }, data: { every, target, allowGroupChats } });
  if (before.target !== target || before.allowGroupChats !== allowGroupChats) {
    await recordAudit(tx, actor, "task.edited", [stored], { fields: ["target"] });
  }
  return editTask(tx, actor, housed, { id: stored.id, ...taskFields(wanted), budget, schedule: wanted.schedule }, now);
}
