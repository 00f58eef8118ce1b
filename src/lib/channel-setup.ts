import { z } from "zod";

// How an adapter describes its settings, to the console and to API clients.

export const fieldSchema = z.object({
  name: z.string().describe("Its key among the channel's settings."),
  type: z.enum(["text", "secret", "choice"]).describe("A secret is never shown again."),
  options: z.array(z.string()).optional().describe("For a choice. The first is the default."),
  optional: z.boolean().optional(),
  forMode: z.string().optional().describe("It is needed only while the setting `mode` has this value."),
  placeholder: z.string().optional(),
});
export type Field = z.infer<typeof fieldSchema>;

/** In one language. */
export const guideSchema = z.object({
  name: z.string(),
  summary: z.string(),
  steps: z.array(z.string()).describe("How to set it up, in Markdown."),
  fields: z.record(
    z.string(),
    z.object({ label: z.string(), hint: z.string().optional(), options: z.record(z.string(), z.string()).optional() }),
  ),
});
export type Guide = z.infer<typeof guideSchema>;
