/** Runs in a row that must fail for a permanent cause before their task is paused. */
export const FAILURES_BEFORE_PAUSE = 5;

/** How long a result may be retried before its owner is told. */
export const LATE_AFTER_MINUTES = 5;
