import { threadCalls } from "@/server/thread-pool";
import type { DateFunctions } from "./thread";

/** A list of up to this many fires is quick whatever the schedule, and not worth starting a thread for. */
export const MOST_FIRES_INLINE = 10;

export const inDatesThread = threadCalls<DateFunctions>("dist/dates-thread.mjs");
