import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { nextFire } from "@/features/schedules/rules";
import { type PlainSettings, withChanges } from "@/features/tasks/server/apply-changes";
import { editTask } from "@/features/tasks/server/edit";
import { recordRevision } from "@/features/tasks/server/record-revision";
import { columnsOf } from "@/features/tasks/server/settings";
import { takeOver } from "@/features/tasks/server/take-over";
import { openOwnConversation } from "@/features/tasks/server/transitions";
import { TASK_DEFAULTS } from "@/features/tasks/settings";
import type { Task } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { LockedTx } from "@/ledger/lock";
import { type BeatSchedule, graceSecondsOf } from "../rules";
import type { HeartbeatSettings } from "../schema";

// The task behind a heartbeat.

export type Wanted = { settings: HeartbeatSettings; schedule: BeatSchedule };

function taskSettings({ settings, schedule }: Wanted): Partial<PlainSettings> {
  return {
    prompt: settings.checklist,
    saveToInbox: settings.target !== "main",
    graceSeconds: graceSecondsOf(schedule),
    timeoutSeconds: settings.timeoutSeconds,
    budget: settings.budget,
  };
}

export async function createHeartbeat(
  tx: LockedTx,
  owner: Actor,
  { agentId, isOn, ...wanted }: Wanted & { agentId: string; isOn: boolean },
  now: Date,
): Promise<void> {
  const { schedule, settings } = wanted;
  const { every, target, allowGroupChats } = settings;
  const agent = await tx.agent.findUniqueOrThrow({ where: { id: agentId }, select: { name: true } });
  const name = translate(owner.locale, "heartbeat.taskName", { agent: agent.name });
  const fixed = { ...TASK_DEFAULTS, name, prompt: "", agentId, quiet: true };
  const created = await tx.task.create({
    data: {
      ...columnsOf(withChanges(fixed, taskSettings(wanted))),
      workspaceId: owner.workspaceId,
      ownerId: owner.userId,
      isHeartbeat: true,
      targetMode: "fixed",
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
  const { every, target, allowGroupChats } = wanted.settings;
  const owned = stored.ownerId === actor.userId ? stored : await takeOver(tx, actor, stored, now);
  const housed = owned.conversationId ? owned : await openOwnConversation(tx, owned);
  const before = await tx.heartbeat.findUniqueOrThrow({ where: { taskId: stored.id } });
  await tx.heartbeat.update({ where: { taskId: stored.id }, data: { every, target, allowGroupChats } });
  if (before.target !== target || before.allowGroupChats !== allowGroupChats) {
    await recordAudit(tx, actor, "task.edited", [stored], { fields: ["target"] });
  }
  return editTask(tx, actor, housed, { id: stored.id, ...taskSettings(wanted), schedule: wanted.schedule }, now);
}
