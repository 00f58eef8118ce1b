import { z } from "zod";
import { idSchema, instant, named, pageOf, pageSchema, textSchema } from "@/lib/schemas";

export const listFilesSchema = pageSchema.extend({ conversationId: idSchema, cursor: textSchema.nullish() });
export type ListFiles = z.infer<typeof listFilesSchema>;

export const fileRefSchema = z.strictObject({ conversationId: idSchema, path: z.string() });
export type FileRef = z.infer<typeof fileRefSchema>;

export const uploadSchema = z.object({ conversationId: idSchema, name: z.string().min(1) });
export type Upload = z.infer<typeof uploadSchema>;

export const filePathSchema = z.object({ path: z.string() });
export type FilePath = z.infer<typeof filePathSchema>;

const fileViewSchema = named("File", filePathSchema.extend({ bytes: z.int(), updatedAt: instant }));
export type FileView = z.infer<typeof fileViewSchema>;

/** An upload that the agent changed or, if `isRemoved`, moved or deleted. */
const originalViewSchema = named(
  "Original",
  filePathSchema.extend({ bytes: z.int(), uploadedAt: instant, isRemoved: z.boolean() }),
);
export type OriginalView = z.infer<typeof originalViewSchema>;

export const filesPageSchema = pageOf(fileViewSchema).extend({
  originals: z.array(originalViewSchema).describe("The uploads that can be restored."),
  usedBytes: z.int(),
  limitBytes: z.int(),
});
export type FilesPage = z.infer<typeof filesPageSchema>;

export const filePreviewSchema = z.object({
  text: z.string().nullable().describe("Null if it isn't text."),
  isCut: z.boolean(),
});
export type FilePreview = z.infer<typeof filePreviewSchema>;
