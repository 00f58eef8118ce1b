import { z } from "zod";
import { agentViewSchema, updateAgentSchema } from "@/features/agents/schema";
import { activeHoursSchema, activeHoursViewSchema } from "@/features/schedules/schema";
import { settingsSchema as taskSettingsSchema } from "@/features/tasks/settings";
import { budgetViewSchema } from "@/features/usage/budget";
import { idAndName, idSchema, instant, named, readOnlyFields, textSchema } from "@/lib/schemas";
import { HEARTBEAT_TARGETS } from "./options";

const { budget, timeoutSeconds } = taskSettingsSchema.shape;

const settingsSchema = z.object({
  every: textSchema.max(500),
  target: z.enum(HEARTBEAT_TARGETS),
  allowGroupChats: z.boolean().describe("Whether the target `last` may be a group chat."),
  activeHours: activeHoursViewSchema.nullable(),
  checklist: textSchema,
  budget: budgetViewSchema.nullable(),
  timeoutSeconds,
});
export type HeartbeatSettings = z.infer<typeof settingsSchema>;
export const HEARTBEAT_SETTINGS = settingsSchema.keyof().options;

const state = {
  taskId: z.string().nullable().describe("Null, like `owner`, until it is first saved."),
  owner: idAndName.nullable(),
  timezone: z.string().describe("The zone of its hours: its owner's, or else yours."),
  nextRunAt: instant.nullable(),
  statusReason: z.string().nullable().describe("Why Carillon switched it off by itself."),
};

const writableSchema = settingsSchema.extend({
  enabled: z.boolean(),
  version: z.int().describe("0 until it is first saved. A change that gives an older one is refused."),
});

const heartbeatViewSchema = named("Heartbeat", writableSchema.extend(state));
export type HeartbeatView = z.infer<typeof heartbeatViewSchema>;

export const agentWithHeartbeatSchema = named(
  "AgentDetail",
  agentViewSchema.extend({ heartbeat: heartbeatViewSchema }),
);
export type AgentWithHeartbeat = z.infer<typeof agentWithHeartbeatSchema>;

/** Only the fields that are given change. */
export const heartbeatChangesSchema = z
  .strictObject({ ...writableSchema.shape, activeHours: activeHoursSchema, budget, ...readOnlyFields(state) })
  .partial();
export type HeartbeatChanges = z.infer<typeof heartbeatChangesSchema>;

/** `id` is the agent's. */
export const changeHeartbeatSchema = z.strictObject({ id: idSchema, heartbeat: heartbeatChangesSchema });
export type ChangeHeartbeat = z.infer<typeof changeHeartbeatSchema>;

export const patchAgentSchema = updateAgentSchema.extend({ heartbeat: heartbeatChangesSchema.optional() });
export type PatchAgent = z.infer<typeof patchAgentSchema>;
