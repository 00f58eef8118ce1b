import { z } from "zod";
import { named } from "@/lib/schemas";

export { idAndName, instant, named, pageOf, schemaNames } from "@/lib/schemas";

export const nothing = z.object({});
export const date = z.string().meta({ format: "date" });
export const countShape = z.object({ count: z.int() });

export const testResultShape = named(
  "TestResult",
  z.object({
    ok: z.boolean(),
    message: z.string(),
    warning: z.boolean().optional().describe("It works only in part, as the message says."),
  }),
);

export const taskNamesShape = named(
  "TaskNames",
  z.object({ count: z.int(), names: z.array(z.string()).describe("The first few.") }),
);

export const errorShape = named(
  "Error",
  z.object({
    code: z
      .string()
      .describe(
        "`invalid` (400), `unauthenticated` (401), `forbidden` (403), `not_found` (404), `wrong_method` (405), `conflict` (409), `too_large` (413), `rate_limited` (429) or `internal` (500).",
      ),
    message: z.string().describe("The cause, in your language."),
    field: z.string().optional().describe("The field at fault, such as `schedule.cron`."),
  }),
);
