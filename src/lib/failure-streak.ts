/** Runs in a row that must fail for a permanent cause before their task is paused. */
export const FAILURES_BEFORE_PAUSE = 5;
