import { z } from "zod";
import { type AgentView, updateAgentSchema } from "@/features/agents/schema";
import { type ActiveHours, activeHoursSchema } from "@/features/schedules/schema";
import { newTaskSchema } from "@/features/tasks/schema";
import { type Budget, budgetSchema } from "@/features/usage/budget";
import { idSchema, readOnly, textSchema } from "@/lib/schemas";
import { HEARTBEAT_TARGETS, type HeartbeatTarget } from "./options";

/** Only the fields that are given change. */
const changesSchema = z.strictObject({
  enabled: z.boolean().optional(),
  every: textSchema.max(500).optional(),
  target: z.enum(HEARTBEAT_TARGETS).optional(),
  allowGroupChats: z.boolean().optional(),
  activeHours: activeHoursSchema,
  checklist: textSchema.optional(),
  budget: budgetSchema.nullish(),
  timeoutSeconds: newTaskSchema.shape.timeoutSeconds,
  /** The version that was read. If it has moved on, the change is refused. */
  version: z.int().optional(),
  taskId: readOnly,
  owner: readOnly,
  timezone: readOnly,
  nextRunAt: readOnly,
  statusReason: readOnly,
});
export type HeartbeatChanges = z.infer<typeof changesSchema>;

/** `id` is the agent's. */
export const changeHeartbeatSchema = z.strictObject({ id: idSchema, heartbeat: changesSchema });
export type ChangeHeartbeat = z.infer<typeof changeHeartbeatSchema>;

export const patchAgentSchema = updateAgentSchema.extend({ heartbeat: changesSchema.optional() });
export type PatchAgent = z.infer<typeof patchAgentSchema>;

export type HeartbeatSettings = {
  every: string;
  target: HeartbeatTarget;
  /** Whether the target `last` may be a group chat. */
  allowGroupChats: boolean;
  activeHours: ActiveHours | null;
  checklist: string;
  budget: Budget | null;
  timeoutSeconds: number;
};

/** Until it is first saved, a heartbeat has no task and no owner, and its version is 0. */
export type HeartbeatView = HeartbeatSettings & {
  enabled: boolean;
  version: number;
  taskId: string | null;
  owner: { id: string; name: string } | null;
  /** The zone of its hours: its owner's, or else the reader's. */
  timezone: string;
  nextRunAt: string | null;
  /** Why Carillon switched it off by itself. */
  statusReason: string | null;
};

export type AgentWithHeartbeat = AgentView & { heartbeat: HeartbeatView };
