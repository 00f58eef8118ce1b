import type { z } from "zod";
import { readNumber } from "./typed-number";

// A form's fields, blanks and defaults come from the schema of what it sends. The server checks the values.

type Typed<Value> = NonNullable<Value> extends number ? string : NonNullable<Value>;

/** Numbers are kept as typed. An `id` says which thing is meant, and is no field. */
export type FormValues<Schema extends z.ZodObject> = {
  [Name in Exclude<keyof z.input<Schema>, "id">]-?: Typed<z.input<Schema>[Name]>;
};

function fieldsOf(schema: z.ZodObject): [string, z.ZodType][] {
  return Object.entries(schema.shape).filter(([name]) => name !== "id");
}

function typeOf({ def }: z.ZodType): string {
  return "innerType" in def ? typeOf(def.innerType as z.ZodType) : def.type;
}

/** Each field starts from `saved`, or else from its default, or else blank. */
export function toFormValues<Schema extends z.ZodObject>(
  schema: Schema,
  saved?: { [Name in keyof z.input<Schema>]?: z.input<Schema>[Name] | null } | null,
): FormValues<Schema> {
  const given: Record<string, unknown> = saved ?? {};
  const values = fieldsOf(schema).map(([name, field]) => {
    const value = given[name] ?? field.safeParse(undefined).data ?? (typeOf(field) === "array" ? [] : "");
    return [name, typeof value === "number" ? String(value) : value];
  });
  return Object.fromEntries(values);
}

/** A blank field is null if it may be, or else left out if it may be. Text that is no number gives NaN. */
export function toInput<Schema extends z.ZodObject>(schema: Schema, values: FormValues<Schema>): z.input<Schema> {
  const input = fieldsOf(schema).map(([name, field]) => {
    const value = (values as Record<string, unknown>)[name];
    if (typeof value !== "string") return [name, value];
    if (value.trim()) return [name, typeOf(field) === "number" ? readNumber(value) : value];
    if (field.safeParse(null).success) return [name, null];
    return [name, field.safeParse(undefined).success ? undefined : value];
  });
  return Object.fromEntries(input);
}
