import type { Actor } from "@/access/actor";
import { Prisma } from "@/generated/prisma/client";
import { allOf, asUuid, literal } from "@/server/database/queries";
import { listedOrigins } from "../origins";
import { resolvePeriod } from "../period";
import type { RunFilter } from "../schema";

const { sql } = Prisma;

/** A condition on `runs`. Only constants let PostgreSQL see that the index of unusual runs holds every match. */
export function runsMatching({ workspaceId, timezone }: Actor, filter: RunFilter): Prisma.Sql {
  const { taskId, status, trigger, quiet } = filter;
  const { start, end } = resolvePeriod(filter, timezone);
  return allOf(
    sql`workspace_id = ${workspaceId}::uuid AND origin IN (${Prisma.join(listedOrigins(trigger).map(literal))})`,
    start && sql`scheduled_for >= ${start}`,
    end && sql`scheduled_for <= ${end}`,
    taskId && sql`task_id = ${asUuid(taskId)}::uuid`,
    status && sql`status = ${literal(status)}`,
    quiet !== undefined && (quiet ? sql`quiet` : sql`NOT quiet`),
  );
}
