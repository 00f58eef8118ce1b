import type { UserCaller } from "@/access/caller";
import { findZone } from "@/features/schedules/rules";
import { AppError } from "@/lib/errors";
import { db } from "@/server/database/client";
import { checkName } from "@/server/limits";
import type { ProfileChange } from "../schema";
import { announceUserChange } from "./sessions";

export async function updateProfile({ userId }: UserCaller, { name, timezone, locale }: ProfileChange): Promise<void> {
  checkName("name", name);
  const zone = timezone === undefined ? undefined : findZone(timezone);
  if (zone === null) throw new AppError("invalid", "accounts.errors.unknownZone", { field: "timezone" });
  await db().user.update({ where: { id: userId }, data: { name, timezone: zone, locale } });
  await announceUserChange(userId);
}

/** Takes the browser's zone for a profile that has none yet. */
export async function adoptTimezone({ userId }: UserCaller, { timezone }: { timezone: string }): Promise<void> {
  await db().user.updateMany({
    where: { id: userId, timezone: null },
    data: { timezone: findZone(timezone) ?? "UTC" },
  });
}
