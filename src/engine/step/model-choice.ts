import type { ModelConfig } from "@/agent/model";
import { modelsOf } from "@/features/agents/server/agent-models";
import { AppError } from "@/lib/errors";
import type { Verdict } from "./outcome";
import type { StepContext } from "./step-context";

/** The model for the run's next call, or why the run must fail for want of one. */
export async function chooseModel({
  run,
  agent,
}: StepContext): Promise<{ model: ModelConfig; hasFallback: boolean } | (Verdict & { next: "fail" })> {
  const models = await modelsOf(agent).catch((error) => {
    if (error instanceof AppError && error.key === "errors.unsealable") return null;
    throw error;
  });
  if (!models) return { next: "fail", reason: { code: "modelKeyUnreadable" } };
  const model = (run.onFallback ? null : models.primary) ?? models.fallback;
  if (!model) return { next: "fail", reason: { code: "noModel" } };
  return { model, hasFallback: models.fallback !== null && models.fallback !== model };
}
