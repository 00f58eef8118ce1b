export const RUN_STATUSES = [
  "claimed",
  "running",
  "waiting",
  "succeeded",
  "failed",
  "cancelled",
  "skipped_missed",
  "skipped_busy",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
export const OPEN_STATUSES: RunStatus[] = ["claimed", "running", "waiting"];
