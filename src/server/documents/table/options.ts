import { z } from "zod";

export const tableOptionsSchema = z.strictObject({
  /** Its name, or its place from 1. Otherwise the longest, since the first is often a cover. */
  sheet: z.union([z.string(), z.int().min(1)]).optional(),
  /** From 1, or 0 for a table with no header. */
  headerRow: z.int().min(0).optional(),
  separator: z.string().min(1).optional(),
  encoding: z.string().optional(),
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  decimal: z.enum([".", ","]).optional(),
  /** Text stays text, and a row of totals stays in. */
  raw: z.boolean().optional(),
});
export type TableOptions = z.infer<typeof tableOptionsSchema>;
