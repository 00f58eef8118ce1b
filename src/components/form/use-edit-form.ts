import { createContext, use, useState } from "react";
import { changedFields } from "@/lib/objects";
import { type Problem, useProblem } from "@/lib/trpc";
import { useDraft } from "./use-draft";

/** What differs from the initial values. `version` is the one that the first edit was made to. */
type Draft<Form> = { edits: Partial<Form>; version?: number };

/** The props that tie a control to a field. */
type FieldState<Value> = { value: Value; error?: string; onChange(value: Value): void };

type Options = {
  /** With it the changes outlast navigation and reloads, so a form that holds a secret has none. */
  draftName?: string;
  version?: number;
  /** When the values given change, the edits are laid over the new ones. */
  followsValues?: boolean;
  /** For a long form: a problem stays until its own field is changed, not any field. */
  keepsProblem?: boolean;
};

export type EditForm<Form> = {
  form: Form;
  /** The form without its edits. */
  initial: Form;
  draft: Draft<Form> | null;
  setDraft: ReturnType<typeof useDraft<Draft<Form>>>[1];
  dirty: boolean;
  /** It opened with changes that were left unsaved earlier. */
  isRestored: boolean;
  problem: Problem | undefined;
  /** A problem that is about none of the form's fields. */
  generalError?: string;
  field<Name extends keyof Form>(name: Name): FieldState<Form[Name]>;
  change(changes: Partial<Form>): void;
  /** Forgets the changes, as once they are saved. */
  reset(): void;
  setProblem(problem: Problem | null): void;
  /** Shows the server's refusal at the field that it names. */
  onError(error: unknown): void;
};

export function useEditForm<Form extends object>(values: Form, options: Options = {}): EditForm<Form> {
  const { draftName, version, followsValues, keepsProblem } = options;
  const problemOf = useProblem();
  const [opening] = useState(values);
  const initial = followsValues ? values : opening;
  const stored = useDraft<Draft<Form>>(draftName ?? "");
  const inMemory = useState<Draft<Form> | null>(null);
  const [draft, setDraft] = draftName ? stored : inMemory;
  const form = { ...initial, ...draft?.edits };
  const dirty = JSON.stringify(form) !== JSON.stringify(initial);
  const [isRestored, setRestored] = useState(dirty);
  if (isRestored && !draft) setRestored(false);
  const [problem, setProblem] = useState<Problem | null>(null);

  function change(changes: object): void {
    setDraft((current) => {
      const edits = changedFields(initial, { ...initial, ...current?.edits, ...changes });
      return Object.keys(edits).length > 0 ? { version, ...current, edits } : null;
    });
    if (!keepsProblem || isAt(problem, Object.keys(changes))) setProblem(null);
  }

  return {
    form,
    initial,
    draft,
    setDraft,
    dirty,
    isRestored,
    problem: problem ?? undefined,
    generalError: problem?.field && problem.field in form ? undefined : problem?.message,
    field: (name) => ({
      value: form[name],
      error: problem?.field === name ? problem.message : undefined,
      onChange: (value) => change({ [name]: value }),
    }),
    change,
    reset() {
      setDraft(null);
      setProblem(null);
    },
    setProblem,
    onError: (error) => setProblem(problemOf(error)),
  };
}

/** Whether the problem is with one of these fields or a part of it, as "schedule.cron" is of "schedule". */
export function isAt(problem: Problem | null | undefined, names: readonly string[]): boolean {
  return names.some((name) => `${problem?.field}.`.startsWith(`${name}.`));
}

export const FormContext = createContext<Pick<EditForm<object>, "form" | "change" | "problem"> | null>(null);

/** A field of the form in the nearest `FormContext`. Its error may be about a part of it. */
export function useField<Value>(name: string): FieldState<Value> {
  const context = use(FormContext);
  if (!context) throw new Error("useField needs a FormContext above it.");
  const { form, change, problem } = context;
  return {
    value: Reflect.get(form, name),
    error: isAt(problem, [name]) ? problem?.message : undefined,
    onChange: (value) => change({ [name]: value }),
  };
}
