import { useTranslations } from "next-intl";
import type { z } from "zod";
import { explainZodError } from "@/lib/explain-issue";
import type { Problem } from "@/lib/trpc";

/** Gives a function that puts a schema's refusal into the words that the server would use. */
export function useSchemaProblem(): (schema: z.ZodType, input: unknown) => Problem | null {
  const t = useTranslations();
  return (schema, input) => {
    const { error } = schema.safeParse(input);
    const refusal = error && explainZodError(error, input);
    return refusal ? { field: refusal.field, message: t(refusal.key, refusal.values) } : null;
  };
}
