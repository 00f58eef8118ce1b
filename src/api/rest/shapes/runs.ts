import { z } from "zod";
import { runDetailSchema } from "@/features/runs/schema";
import { named } from "@/lib/schemas";

export const testRunShape = named(
  "TestRun",
  runDetailSchema.extend({
    draft: z.string().describe("The answer so far."),
    writes: z
      .array(z.object({ index: z.int(), tool: z.string(), scope: z.string() }))
      .describe("The calls that would have written."),
  }),
);
