/** How long a result may be retried before its owner is told. */
export const LATE_AFTER_MINUTES = 5;
