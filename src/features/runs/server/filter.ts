import type { Actor } from "@/access/actor";
import { Prisma } from "@/generated/prisma/client";
import { allOf, asUuid, literal } from "@/server/database/queries";
import { listedOrigins } from "../origins";
import { resolvePeriod } from "../period";
import type { RunFilter } from "../schema";

const { sql } = Prisma;

/** The condition of the index `runs_unusual`. */
export const IS_UNUSUAL = sql`(origin <> 'scheduled' OR quiet)`;

/** Conditions on `runs`. `kind` has only constants, so that PostgreSQL can see when the unusual runs hold every match. */
export function conditionsOf(
  { workspaceId, timezone }: Actor,
  filter: RunFilter,
): Record<"scope" | "kind", Prisma.Sql> {
  const { taskId, status, trigger, quiet } = filter;
  const { start, end } = resolvePeriod(filter, timezone);
  return {
    scope: allOf(
      sql`workspace_id = ${workspaceId}::uuid`,
      start && sql`scheduled_for >= ${start}`,
      end && sql`scheduled_for <= ${end}`,
      taskId && sql`task_id = ${asUuid(taskId)}::uuid`,
      status && sql`status = ${literal(status)}`,
    ),
    kind: allOf(
      sql`origin IN (${Prisma.join(listedOrigins(trigger).map(literal))})`,
      quiet !== undefined && (quiet ? sql`quiet` : sql`NOT quiet`),
    ),
  };
}
