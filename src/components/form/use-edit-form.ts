import { useState } from "react";
import { type Problem, useProblem } from "@/lib/trpc";
import { useDraft } from "./use-draft";

export type EditForm<Form> = {
  form: Form;
  /** The form as it opened. */
  initial: Form;
  dirty: boolean;
  /** It opened with changes that were left unsaved earlier. */
  isRestored: boolean;
  problem: Problem | null;
  /** A problem that is about none of the form's fields. */
  generalError?: string;
  /** The props that tie a control to a field. */
  field<Name extends keyof Form>(name: Name): { value: Form[Name]; error?: string; onChange(value: Form[Name]): void };
  change(changes: Partial<Form>): void;
  /** Forgets the changes, as once they are saved. */
  reset(): void;
  setProblem(problem: Problem | null): void;
  /** Shows the server's refusal at the field that it names. */
  onError(error: unknown): void;
};

/** With a `draftName` the changes are kept as a draft, so a form that holds a secret has none. */
export function useEditForm<Form extends object>(opening: Form, draftName?: string): EditForm<Form> {
  const problemOf = useProblem();
  const [initial] = useState(opening);
  const kept = useDraft<Partial<Form>>(draftName ?? "");
  const passing = useState<Partial<Form> | null>(null);
  const [edits, setEdits] = draftName ? kept : passing;
  const form = { ...initial, ...edits };
  const dirty = JSON.stringify(form) !== JSON.stringify(initial);
  const [isRestored, setRestored] = useState(dirty);
  const [problem, setProblem] = useState<Problem | null>(null);

  function change(changes: object): void {
    setEdits((current) => ({ ...current, ...changes }));
    setProblem(null);
  }

  return {
    form,
    initial,
    dirty,
    isRestored,
    problem,
    generalError: problem?.field && problem.field in form ? undefined : problem?.message,
    field: (name) => ({
      value: form[name],
      error: problem?.field === name ? problem.message : undefined,
      onChange: (value) => change({ [name]: value }),
    }),
    change,
    reset() {
      setEdits(null);
      setRestored(false);
      setProblem(null);
    },
    setProblem,
    onError: (error) => setProblem(problemOf(error)),
  };
}
