import { z } from "zod";
import { toolsetSchema } from "@/features/agents/schema";
import { BUILT_IN_TOOLSETS } from "@/features/agents/toolsets";
import { ON_SCRIPT_ERROR, precheckSchema, successRuleSchema } from "@/features/runs/run-rules";
import { scheduleInputSchema } from "@/features/schedules/schema";
import { MAX_SCRIPT_CHARS } from "@/features/scripts/limits";
import { budgetSchema } from "@/features/usage/budget";
import { FOLLOW_ON, MAX_JOINED } from "@/lib/chains";
import { destinationSchema } from "@/lib/destination";
import { pick } from "@/lib/objects";
import { failsWith, idSchema, lineSchema, proseSchema, readOnly } from "@/lib/schemas";
import { eventSettingsSchema } from "./event-settings";
import { mailTriggerSchema } from "./mail-trigger";
import { RUN_RULES, TASK_TYPES } from "./options";

const DAY_SECONDS = 86_400;
const MAX_RETRIES = 10;

const targetInputSchema = z.discriminatedUnion("mode", [
  z.strictObject({ mode: z.literal("new"), topicId: idSchema.nullish() }),
  z.strictObject({ mode: z.literal("fixed"), conversationId: idSchema.nullable() }),
  z.strictObject({
    mode: z.literal("channel"),
    conversationId: idSchema.nullish(),
    topicId: idSchema.nullish(),
    chatName: readOnly,
  }),
]);
export type TargetInput = z.infer<typeof targetInputSchema>;

export const afterSchema = z.strictObject({
  taskIds: z.array(idSchema).min(1).max(MAX_JOINED),
  on: z.enum(FOLLOW_ON),
  alertAfterSeconds: z
    .int()
    .min(1)
    .max(366 * DAY_SECONDS)
    .optional()
    .describe("Default: a day"),
});

const REQUIRED = {
  name: lineSchema,
  prompt: proseSchema.describe("For a text task, the text."),
  schedule: scheduleInputSchema,
};

/**
 * Each is stored in the column of its name, unless `RUN_RULES` lists it. A number's name ends in its unit, which
 * decides how it is typed and shown. Revisions and run rules rely on the defaults, so a released one never changes.
 */
const OPTIONAL = {
  type: z.enum(TASK_TYPES).default("agent"),
  agentId: idSchema.default("default"),
  modelId: idSchema.nullable().describe("Null, or a model that has since been deleted, is the agent's.").default(null),
  toolsets: z
    .array(toolsetSchema)
    .max(1000)
    .nullable()
    .describe(`Of its agent's tools, only these: ${BUILT_IN_TOOLSETS.join(", ")}, or an MCP server's id. Null for all.`)
    .default(null),
  skill: lineSchema
    .max(200)
    .nullable()
    .describe("The name of a skill that every run is given. While there is none of that name, the agent's runs fail.")
    .default(null),
  after: afterSchema
    .nullable()
    .describe("It also runs once each of these tasks has ended in this way, and is given their results and files.")
    .default(null),
  events: eventSettingsSchema
    .nullable()
    .describe("Which requests to its trigger URL start a run, and whether a burst shares one.")
    .default(null),
  mail: mailTriggerSchema
    .nullable()
    .describe("It also runs once for each new message in this mailbox, and is given it.")
    .default(null),
  visibleToWorkspace: z
    .boolean()
    .describe("Every member may read the results, files and causes of its runs from now on.")
    .default(false),
  target: targetInputSchema.default({ mode: "new" }),
  deliverTo: z.array(destinationSchema).max(20).describe("Where else its results are sent.").default([]),
  saveToInbox: z.boolean().default(true),
  graceSeconds: z
    .int()
    .min(0)
    .max(366 * DAY_SECONDS)
    .describe("How late a fire may still run after a pause or outage.")
    .default(300),
  timeoutSeconds: z
    .int()
    .min(1)
    .max(7 * DAY_SECONDS)
    .describe("A run that takes longer is stopped.")
    .default(600),
  maxConcurrency: z.int().min(1).max(100).describe("How many of its runs may go at once.").default(1),
  retries: z
    .int()
    .min(0)
    .max(MAX_RETRIES)
    .describe("How often a failed run is tried again, with growing waits. Never after it has written outside.")
    .default(0),
  deadline: z
    .string()
    .refine((time) => /^([01]\d|2[0-3]):[0-5]\d$/.test(time), failsWith("tasks.errors.deadline"))
    .nullable()
    .describe(
      "Such as `09:30`, in the task's zone. Its owner is alerted if it is due that day and has no success by then.",
    )
    .default(null),
  quiet: z.boolean().describe("A run may end with nothing to report, and then sends nothing.").default(false),
  script: proseSchema
    .max(MAX_SCRIPT_CHARS)
    .nullable()
    .describe("The body of an async JavaScript function, which runs in place of the model.")
    .default(null),
  onScriptError: z
    .enum(ON_SCRIPT_ERROR)
    .describe("Whether the agent finishes a run whose script throws or misses the condition of success.")
    .default("agent"),
  precheck: precheckSchema.partial({ runWhen: true }).nullable().default(null),
  success: successRuleSchema.nullable().default(null),
  checkEveryRuns: z
    .int()
    .min(1)
    .max(100_000)
    .nullable()
    .describe("The agent checks one in this many of its script's runs, and the owner is alerted if they disagree.")
    .default(null),
  maxRunTokens: z.int().min(1).max(2_000_000_000).nullable().describe("Null for the server's own cap.").default(null),
  budget: budgetSchema.nullable().default(null),
};

export const TASK_DEFAULTS = z.object(OPTIONAL).parse({});

// Or an edit would reset whatever it left out.
const withoutDefaults = Object.fromEntries(
  Object.entries(OPTIONAL).map(([name, setting]) => [name, setting.unwrap()]),
) as { [Name in keyof typeof OPTIONAL]: ReturnType<(typeof OPTIONAL)[Name]["unwrap"]> };

/** All that an edit can change, as a caller writes it. */
export const settingsSchema = z.object({ ...REQUIRED, ...withoutDefaults });
export type SettingsInput = z.infer<typeof settingsSchema>;
export type SettingName = keyof SettingsInput;
/** The names of the settings whose values are of this type. */
export type SettingOf<Value> = { [Name in SettingName]: SettingsInput[Name] extends Value ? Name : never }[SettingName];
export const SETTING_NAMES = settingsSchema.keyof().options;

export const newSettingsSchema = settingsSchema.partial().extend(REQUIRED);

/** Those that bear on a test run, which has no schedule and sends nothing. */
export const testSettingsSchema = z
  .object(pick(settingsSchema.shape, ["name", "prompt", "agentId", "timeoutSeconds", "budget", ...RUN_RULES]))
  .partial();
