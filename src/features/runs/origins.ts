export const RUN_ORIGINS = [
  "scheduled",
  "manual",
  "agent",
  "url",
  "resume",
  "test",
  "chat",
  "learn",
  "chain",
  "retry",
  "backfill",
  "mail",
] as const;
type RunOrigin = (typeof RUN_ORIGINS)[number];

/** The origins in three groups. */
export const RUN_TRIGGERS = ["scheduled", "manual", "chat"] as const;
type RunTrigger = (typeof RUN_TRIGGERS)[number];

export function triggerOf(origin: RunOrigin): RunTrigger {
  return origin === "scheduled" || origin === "chat" ? origin : "manual";
}

/** Whether a mail started it, or the run that it repeats. */
export const isForMail = ({ origin, firstOrigin }: { origin: RunOrigin; firstOrigin: RunOrigin | null }): boolean =>
  (firstOrigin ?? origin) === "mail";

/** Its label's key, under `runs.trigger`. */
export function shownAs(origin: RunOrigin): Exclude<RunOrigin, "agent" | "resume" | "test"> {
  return origin === "agent" || origin === "resume" || origin === "test" ? "manual" : origin;
}

/** Test runs, and those that learn a script, are in no list. */
export function listedOrigins(trigger?: RunTrigger): RunOrigin[] {
  return RUN_ORIGINS.filter(
    (origin) => origin !== "test" && origin !== "learn" && (!trigger || triggerOf(origin) === trigger),
  );
}
