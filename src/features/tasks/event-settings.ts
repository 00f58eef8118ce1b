import { z } from "zod";
import { failsWith, textSchema } from "@/lib/schemas";

export const MAX_FILTER_RULES = 10;
const MAX_GATHERED = 1000;
export const DEFAULT_GATHERED = 100;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const filterRuleSchema = z
  .strictObject({
    in: z.enum(["header", "body"]),
    name: textSchema
      .trim()
      .max(200)
      .describe('A header, or a path such as pull_request.base.ref. "" is the whole body'),
    is: z.array(textSchema.max(200)).min(1).max(20).describe("Any of these, in which * stands for any text"),
    not: z.boolean().optional().describe("None of them"),
  })
  .refine((rule) => rule.in === "body" || HEADER_NAME.test(rule.name), {
    ...failsWith("tasks.events.errors.headerName"),
    path: ["name"],
  });
export type FilterRule = z.infer<typeof filterRuleSchema>;

export const eventSettingsSchema = z.strictObject({
  filter: z.array(filterRuleSchema).max(MAX_FILTER_RULES).optional().describe("An event must pass every rule"),
  gather: z
    .strictObject({
      windowSeconds: z.int().min(1).max(86_400),
      maxEvents: z.int().min(2).max(MAX_GATHERED).optional().describe(`Default: ${DEFAULT_GATHERED}`),
    })
    .optional()
    .describe("Gives a burst of events one run"),
});
export type EventSettings = z.infer<typeof eventSettingsSchema>;
