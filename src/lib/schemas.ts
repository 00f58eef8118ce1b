import { z } from "zod";
import type { MessageKey, MessageValues } from "@/i18n/messages";

// In a browser, zod would try `eval`, which the content security policy forbids.
z.config({ jitless: typeof window !== "undefined" });

/** Options for a zod refinement whose failure is reported with one of our messages. */
export function failsWith(
  key: MessageKey,
  values?: MessageValues,
): { params: { key: MessageKey; values?: MessageValues } } {
  return { params: { key, values } };
}

/** PostgreSQL stores neither NUL nor half a surrogate pair. */
export const textSchema = z
  .string()
  .refine((text) => !text.includes("\0") && text.isWellFormed(), failsWith("errors.input.unstorableText"));

/** A name or title: trimmed, and never blank. */
export const lineSchema = textSchema.trim().min(1);

/** A prompt or message: kept exactly as typed, and never blank. */
export const proseSchema = textSchema.refine((text) => text.trim() !== "", failsWith("errors.input.required"));

/** Any text will do as an id: one that names nothing is "not found", whatever its shape. */
export const idSchema = z.string();
export const byIdSchema = z.object({ id: idSchema });
export type ById = z.infer<typeof byIdSchema>;

/** A field that a read adds. It is ignored on the way in, so that a thing can be read, changed and sent back. */
export const readOnly = z.unknown().meta({ readOnly: true }).optional();

export function readOnlyFields<Name extends string>(fields: Record<Name, z.ZodType>): Record<Name, typeof readOnly> {
  return Object.fromEntries(Object.keys(fields).map((name) => [name, readOnly])) as Record<Name, typeof readOnly>;
}

/** A boolean, or one as a query string spells it. */
export const flagSchema = z.preprocess((value) => z.stringbool().safeParse(value).data ?? value, z.boolean());

export const pageSchema = z.object({
  limit: z.coerce.number<number | string>().int().min(1).max(1000).default(50),
  cursor: z.string().nullish(),
});
export type PageRequest = z.infer<typeof pageSchema>;
export type Page<Item> = { items: Item[]; nextCursor: string | null };

// A view's schema gives the view its type and its entry in the OpenAPI document. It never parses.

export const schemaNames = new Map<z.ZodType, string>();

/** Makes the schema a component of the OpenAPI document. Generated clients use the name for its type. */
export function named<Schema extends z.ZodType>(name: string, schema: Schema): Schema {
  schemaNames.set(schema, name);
  return schema;
}

export const instant = z.string().meta({ format: "date-time" });
export const asOf = instant.describe(
  "When the sums were made. In a very large workspace, they are kept for some minutes.",
);
export const plainDate = z.string().meta({ format: "date" });
export const idAndName = z.object({ id: z.string(), name: z.string() });
export type IdAndName = z.infer<typeof idAndName>;

export const countSchema = z.object({ count: z.int() });
export type Count = z.infer<typeof countSchema>;

export const testResultSchema = named(
  "TestResult",
  z.object({
    ok: z.boolean(),
    message: z.string(),
    warning: z.boolean().optional().describe("It works only in part, as the message says."),
  }),
);
export type TestResult = z.infer<typeof testResultSchema>;

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({
    items: z.array(item),
    nextCursor: z.string().nullable().describe("Send it as `cursor` to get the next page. Null on the last."),
  });
}
