import type { Actor } from "@/access/actor";
import { getAgent } from "@/features/agents/server/agents";
import { readSchedule } from "@/features/schedules/rules";
import { startingBudget } from "@/features/tasks/server/create";
import { pauseReasonOf } from "@/features/tasks/server/pause-reason";
import { TASK_DEFAULTS } from "@/features/tasks/settings";
import type { Budget } from "@/features/usage/budget";
import type { Prisma } from "@/generated/prisma/client";
import { explainReason } from "@/i18n/reasons";
import type { ById } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import type { BeatSchedule } from "../rules";
import type { AgentWithHeartbeat, HeartbeatSettings, HeartbeatView } from "../schema";

const WITH_TASK = { task: { include: { owner: { select: { id: true, name: true, timezone: true } } } } } as const;
export type StoredHeartbeat = Prisma.HeartbeatGetPayload<{ include: typeof WITH_TASK }>;

export function findHeartbeat(tx: Database, agentId: string): Promise<StoredHeartbeat | null> {
  return tx.heartbeat.findUnique({ where: { agentId }, include: WITH_TASK });
}

export function settingsIn(stored: StoredHeartbeat | null): HeartbeatSettings {
  if (!stored) {
    return {
      every: "6h",
      target: "inbox",
      allowGroupChats: false,
      activeHours: null,
      checklist: "",
      budget: startingBudget(),
      timeoutSeconds: TASK_DEFAULTS.timeoutSeconds,
    };
  }
  const { every, target, allowGroupChats, task } = stored;
  const activeHours = (readSchedule(task.schedule) as BeatSchedule | null)?.activeHours ?? null;
  return {
    every,
    target,
    allowGroupChats,
    activeHours,
    checklist: task.prompt,
    budget: task.budget as Budget | null,
    timeoutSeconds: task.timeoutSeconds,
  };
}

export async function toHeartbeatView(
  tx: Database,
  actor: Actor,
  stored: StoredHeartbeat | null,
): Promise<HeartbeatView> {
  const task = stored?.task;
  const enabled = task?.status === "active";
  return {
    enabled,
    ...settingsIn(stored),
    version: task?.version ?? 0,
    taskId: task?.id ?? null,
    owner: task ? { id: task.owner.id, name: task.owner.name } : null,
    timezone: task ? (task.owner.timezone ?? "UTC") : actor.timezone,
    nextRunAt: enabled ? (task.nextRunAt?.toISOString() ?? null) : null,
    statusReason: explainReason(task && (await pauseReasonOf(tx, task)), actor.locale),
  };
}

export async function getAgentWithHeartbeat(actor: Actor, input: ById): Promise<AgentWithHeartbeat> {
  const agent = await getAgent(actor, input);
  return { ...agent, heartbeat: await toHeartbeatView(db(), actor, await findHeartbeat(db(), agent.id)) };
}
