import type { Workspace } from "@/generated/prisma/client";
import { DAY } from "@/lib/time/wall-time";
import { PERIOD_NAMES, type Period, type Retention } from "../../retention-schema";
import { conversations } from "./conversations";
import { auditTrail, deliveries, inbox, usage } from "./records";
import { attachments, traces, wholeRuns } from "./runs";
import type { Age, Heap, Walk } from "./walk";

/** In the order of a sweep: what takes most with it comes first. */
export const REMOVALS: Record<Period, (age: Age) => (Walk | Heap)[] | Promise<Walk[]>> = {
  runDays: wholeRuns,
  conversationDays: conversations,
  days: traces,
  attachmentDays: attachments,
  inboxDays: inbox,
  deliveryDays: deliveries,
  auditDays: auditTrail,
  usageDays: usage,
};

export const ageOf = (workspaceId: string, days: number, now: Date): Age => ({
  workspaceId,
  cutoff: new Date(+now - days * DAY),
});

export function retentionOf({ retention }: Pick<Workspace, "retention">): Retention {
  const chosen = retention as Partial<Retention> | null;
  return Object.fromEntries(PERIOD_NAMES.map((period) => [period, chosen?.[period] ?? null])) as Retention;
}
