import type { StepExtension } from "@/agent/extension";
import { approvals } from "@/features/approvals/extension";
import { chatReaders } from "@/features/channels/extension";
import { blankChecklist } from "@/features/heartbeat/extension";
import { planMode } from "@/features/plans/extension";
import { successRules } from "@/features/runs/extensions/success";
import { precheck } from "@/features/tasks/extensions/precheck";
import { extensionsWithTools } from "@/features/tasks/extensions/with-tools";
import { taskTools } from "@/features/tasks/tools";
import { budgets } from "@/features/usage/extension";

// All that the step loop knows of the features.

export { modelsOf } from "@/features/agents/server/agent-models";
export { asRequest, loadHistory } from "@/features/conversations/server/history";

/** The order is that of the model's tools and of each section of its prompt. An earlier one wraps a later one. */
export const EXTENSIONS: readonly StepExtension[] = [
  blankChecklist,
  budgets,
  chatReaders,
  // Saving a task checks it against the tools that its runs will have, so these are listed where it can see them.
  ...extensionsWithTools(taskTools),
  precheck,
  successRules,
  approvals,
  // Last, so that it sees only the writes that were approved, and an unfinished plan is never checked for success.
  planMode,
];
