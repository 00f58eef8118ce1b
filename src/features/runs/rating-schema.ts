import { z } from "zod";
import { byIdSchema, idAndName, instant, named, textSchema } from "@/lib/schemas";

export const MAX_COMMENT_CHARS = 2000;

export const THUMBS = ["up", "down"] as const;

export const rateRunSchema = z.strictObject({
  ...byIdSchema.shape,
  thumb: z.enum(THUMBS).nullable().optional().describe("Null takes it back. Left out, it stays."),
  comment: textSchema.trim().max(MAX_COMMENT_CHARS).optional().describe("Empty takes it back. Left out, it stays."),
});
export type RateRun = z.infer<typeof rateRunSchema>;

export const ratingViewSchema = named(
  "Rating",
  z.object({
    runId: z.string(),
    revision: z.int().nullable().describe("Of the task, as the run had it."),
    author: idAndName,
    thumb: z.enum(THUMBS).nullable(),
    comment: z.string(),
    updatedAt: instant,
  }),
);
export type RatingView = z.infer<typeof ratingViewSchema>;

export const ratingsSchema = z.object({ items: z.array(ratingViewSchema).describe("Latest first.") });
export type Ratings = z.infer<typeof ratingsSchema>;
