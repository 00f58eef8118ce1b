import { type AnonymousCaller, callerOf, type UserCaller } from "@/access/caller";

type Circumstances = Partial<Pick<AnonymousCaller, "locale" | "client">> & { now?: Date };

export const AT_THIS_MACHINE = { source: "this process", isLocal: true, cookies: "" };

export function asAnyone({ locale = "en", client = AT_THIS_MACHINE, now }: Circumstances = {}): AnonymousCaller {
  return callerOf({ locale, client }, now);
}

export function asUser(userId: string, circumstances?: Circumstances): UserCaller {
  return { ...asAnyone(circumstances), userId };
}
