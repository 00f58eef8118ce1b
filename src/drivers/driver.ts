/** What calls the engine at the right moments: the in-process runner, or the dispatcher that hands them to Inngest. */
export type Driver = {
  /** Stops claiming and starting. Steps in flight are handed over separately. */
  stop(): Promise<void>;
};
