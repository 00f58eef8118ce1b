import { useTranslations } from "next-intl";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo } from "react";
import {
  type DefaultValues,
  type FieldValues,
  type Path,
  set,
  type UseFormReturn,
  useController,
  useForm,
  useFormContext,
} from "react-hook-form";
import type { z } from "zod";
import { explainZodError } from "@/lib/explain-issue";
import { changedFields } from "@/lib/objects";
import type { Problem } from "@/lib/trpc";
import { useDraft } from "./use-draft";

/** What differs from the saved values. `version` is the one that the first edit was made to. */
type Draft<Values> = { edits: Partial<Values>; version?: number };

type Options<Values> = {
  draftName: string;
  /** When these change, the edits are laid over the new ones. */
  saved: Values;
  version?: number;
  validate: (values: Values) => Problem | null | Promise<Problem | null>;
};

export type DraftForm<Values extends FieldValues> = {
  form: UseFormReturn<Values>;
  draft: Draft<Values> | null;
  setDraft: ReturnType<typeof useDraft<Draft<Values>>>[1];
  /** One is shown at a time, until its field is changed. */
  problem: Problem | undefined;
  showProblem: (problem: Problem | null) => void;
  discard: () => void;
};

const WHOLE_FORM = "root.form";

/** A form that is checked before it is sent, and whose unsaved edits outlast navigation and reloads. */
export function useDraftForm<Values extends FieldValues>(options: Options<Values>): DraftForm<Values> {
  const { draftName, saved, version, validate } = options;
  const [draft, setDraft] = useDraft<Draft<Values>>(draftName);
  const form = useForm<Values>({
    defaultValues: { ...saved, ...draft?.edits } as DefaultValues<Values>,
    reValidateMode: "onSubmit",
    async resolver(values) {
      const problem = await validate(values);
      if (!problem) return { values, errors: {} };
      const errors = {};
      set(errors, problem.field ?? WHOLE_FORM, { type: "validate", message: problem.message });
      return { values: {}, errors };
    },
  });

  const onEdit = useEffectEvent(({ name, values }: { name?: string; values: Values }) => {
    // A reset names no field.
    if (!name) return;
    const edits = changedFields(saved, values);
    setDraft((current) => (Object.keys(edits).length > 0 ? { version, ...current, edits } : null));
    if (form.getFieldState(name as Path<Values>).invalid) form.clearErrors(name as Path<Values>);
  });
  useLayoutEffect(() => form.subscribe({ formState: { values: true }, callback: (change) => onEdit(change) }), [form]);

  useEffect(() => {
    const values = { ...saved, ...draft?.edits };
    if (Object.keys(changedFields(form.getValues(), values)).length > 0) form.reset(values, { keepErrors: true });
  }, [form, saved, draft]);

  function showProblem(problem: Problem | null): void {
    form.clearErrors();
    if (problem) form.setError((problem.field ?? WHOLE_FORM) as Path<Values>, { message: problem.message });
  }

  function discard(): void {
    setDraft(null);
    showProblem(null);
  }

  const { errors } = form.formState;
  const problem = useMemo(() => firstProblem(errors), [errors]);
  return { form, draft, setDraft, problem, showProblem, discard };
}

/** The library nests errors as the values are nested. */
function firstProblem(errors: object, path: string[] = []): Problem | undefined {
  if ("message" in errors && typeof errors.message === "string")
    return { field: path.join("."), message: errors.message };
  const [key, inner] = Object.entries(errors).find(([, error]) => error) ?? [];
  return key === undefined ? undefined : firstProblem(inner, [...path, key]);
}

/** Whether the problem is with one of these fields or a part of it, as "schedule.cron" is of "schedule". */
export function isAt(problem: Problem | undefined, names: readonly string[]): boolean {
  return names.some((name) => `${problem?.field}.`.startsWith(`${name}.`));
}

type FieldState<Value> = { value: Value; onChange: (value: Value) => void; error: string | undefined };

/** The props that tie a control to one value of the form in the nearest `FormProvider`. */
export function useField<Value>(name: string): FieldState<Value> {
  const { value, onChange } = useController({ name }).field;
  const problem = firstProblem(useFormContext().formState.errors);
  return { value, onChange, error: isAt(problem, [name]) ? problem?.message : undefined };
}

/** Gives a function that puts a schema's refusal into the words that the server would use. */
export function useSchemaProblem(): (schema: z.ZodType, input: unknown) => Problem | null {
  const t = useTranslations();
  return (schema, input) => {
    const { error } = schema.safeParse(input);
    const refusal = error && explainZodError(error, input);
    return refusal ? { field: refusal.field, message: t(refusal.key, refusal.values) } : null;
  };
}
