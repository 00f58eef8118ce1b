/** What a task asks of each of its runs, copied to a run as it starts. Part of the stored format. */
export type RunRules = {
  /** The agent may end with `nothing_to_report`. */
  quiet?: boolean;
  precheck?: Precheck;
  success?: SuccessRule;
  maxRunTokens?: number;
  isHeartbeat?: boolean;
  /** On a test run of a saved task: that task, whose notes it reads. */
  testOf?: string;
  /** On a test run: the task's budget, which it has to itself. */
  testBudget?: { period: "day" | "month"; tokens?: number; usd?: number };
  /** On a resumed run: the runs whose plan it carries on, oldest first. */
  resumes?: string[];
};

export const PRECHECK_CONDITIONS = ["changed", "down", "changedOrDown"] as const;
export type Precheck = { url: string; runWhen: (typeof PRECHECK_CONDITIONS)[number] };

/** Tools that must have been called without an error, and a sentence that a model checks against the trace. */
export type SuccessRule = { tools?: string[]; sentence?: string };

export function rulesOf({ rules }: { rules: unknown }): RunRules {
  return (rules ?? {}) as RunRules;
}
