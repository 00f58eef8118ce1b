import type { Locale } from "@/i18n/locales";
import { requestedLocale } from "@/server/accept-language";
import { type ClientInfo, clientOf } from "@/server/client-info";
import type { OnMade } from "@/server/idempotency";
import type { Actor } from "./actor";

/** Not an instant, since a time read when the request came would be stale after an upload or a wait for a lock. */
type Clock = { clock(): Date };

/** A service takes a caller and an input, and nothing else. One that needs less of its caller says `Actor`. */
export type Caller = Actor &
  Clock & {
    /** The run whose agent is asking. */
    runId?: string;
    /** The private data that this run holds, which passes to whatever it writes. */
    privateSources?: Iterable<string>;
    onMade?: OnMade;
  };

/** Someone who need not have signed in. */
export type AnonymousCaller = Clock & { locale: Locale; client: ClientInfo };

/** Someone signed in, about what belongs to no workspace. */
export type UserCaller = AnonymousCaller & { userId: string };

/** With `now`, the caller's clock stands still. */
export function callerOf<Who extends object>(who: Who, now?: Date): Who & Clock {
  return { ...who, clock: () => now ?? new Date() };
}

export function anonymousCaller({ headers }: Request): AnonymousCaller {
  return callerOf({ locale: requestedLocale(headers), client: clientOf(headers) });
}
