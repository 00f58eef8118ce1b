import { createContext, use } from "react";
import type { ScheduleDraft } from "./draft";

export type Control = keyof ScheduleDraft;
type Problem = { control: Control; message: string; id: string };

type Builder = { draft: ScheduleDraft; change: (changes: Partial<ScheduleDraft>) => void; problem?: Problem };

export const BuilderContext = createContext<Builder | null>(null);

export function useBuilder(): Builder {
  const builder = use(BuilderContext);
  if (!builder) throw new Error("A schedule control must be inside ScheduleBuilder.");
  return builder;
}

/** Ties a control to the refusal, if the refusal is about it. */
export function useProblemProps(control: Control): { "aria-invalid"?: true; "aria-describedby"?: string } {
  const { problem } = useBuilder();
  return problem?.control === control ? { "aria-invalid": true, "aria-describedby": problem.id } : {};
}
