import { db } from "@/server/database/client";
import { startOfDays } from "../rules";
import type { Overview, OverviewRequest, Standing } from "../schema";
import { findFailing, findFailures } from "./failing";
import { findNeeds } from "./needs";
import type { Reader } from "./reader";
import { findResults } from "./results";
import { findSetup } from "./setup";
import { findSpend } from "./spend";

const MOST_UPCOMING = 6;

function findUpcoming({ workspaceId }: Reader): Promise<{ taskId: string; taskName: string; at: Date }[]> {
  return db().$queryRaw`
    SELECT id AS "taskId", name AS "taskName", next_run_at AS at FROM tasks
    WHERE workspace_id = ${workspaceId}::uuid AND status = 'active' AND next_run_at IS NOT NULL
    ORDER BY next_run_at, id LIMIT ${MOST_UPCOMING}`;
}

/** `resultsSince` is by default the reader's midnight. */
type Request = OverviewRequest & { resultsSince?: Date };

export async function getOverview(reader: Reader, request: Request): Promise<Overview> {
  const [standing, spend] = await Promise.all([getStanding(reader, request), findSpend(reader, request)]);
  return { ...standing, spend };
}

/** Every part reads a bounded number of rows. The spend does not, so the page asks for that apart. */
export async function getStanding(reader: Reader, { days, resultsSince }: Request): Promise<Standing> {
  const now = reader.clock();
  const since = startOfDays(days, reader.timezone, now);
  const [needsYou, failing, failures, today, upcoming, setup] = await Promise.all([
    findNeeds(reader),
    findFailing(reader, since),
    findFailures(reader, since),
    findResults(reader, resultsSince ?? startOfDays(1, reader.timezone, now)),
    findUpcoming(reader),
    findSetup(reader),
  ]);
  const fires = upcoming.map(({ at, ...task }) => ({ ...task, at: at.toISOString() }));
  return { days, needsYou, ...failing, failures, today, upcoming: fires, setup };
}
