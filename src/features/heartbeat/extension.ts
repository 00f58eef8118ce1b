import type { StepExtension } from "@/agent/extension";
import { rulesOf } from "@/features/runs/run-rules";
import { isBlankChecklist } from "./checklist";

/** A heartbeat with nothing to check costs no call. */
export const blankChecklist: StepExtension = {
  name: "heartbeat",
  beforeTurn: ({ run, prompt }) =>
    rulesOf(run).isHeartbeat && isBlankChecklist(prompt.text)
      ? { next: "idle", reason: { code: "blankChecklist" } }
      : undefined,
};
