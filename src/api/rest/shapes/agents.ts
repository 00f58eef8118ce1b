import { z } from "zod";
import { agentViewSchema } from "@/features/agents/schema";
import { HEARTBEAT_TARGETS } from "@/features/heartbeat/options";
import { activeHoursViewSchema } from "@/features/schedules/schema";
import { budgetViewSchema } from "@/features/usage/budget";
import { idAndName, instant, named } from "@/lib/schemas";

const heartbeatShape = named(
  "Heartbeat",
  z.object({
    enabled: z.boolean(),
    every: z.string(),
    target: z.enum(HEARTBEAT_TARGETS),
    allowGroupChats: z.boolean().describe("Whether the target `last` may be a group chat."),
    activeHours: activeHoursViewSchema.nullable(),
    checklist: z.string(),
    budget: budgetViewSchema.nullable(),
    timeoutSeconds: z.int(),
    version: z.int(),
    taskId: z.string().nullable().describe("Null, like `owner`, until it is first saved."),
    owner: idAndName.nullable(),
    timezone: z.string(),
    nextRunAt: instant.nullable(),
    statusReason: z.string().nullable().describe("Why Carillon switched it off by itself."),
  }),
);

export const agentDetailShape = named("AgentDetail", agentViewSchema.extend({ heartbeat: heartbeatShape }));
