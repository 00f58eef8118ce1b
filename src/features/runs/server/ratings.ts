import type { Actor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { loadConversation } from "@/access/conversations";
import { resultsReadBy } from "@/access/results";
import { loadTask } from "@/access/tasks";
import type { Prisma, Run } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { type Database, db, transaction } from "@/server/database/client";
import { asUuid, inOrderOf } from "@/server/database/queries";
import type { RateRun, Ratings } from "../rating-schema";

const MOST_LISTED = 1000;
const MOST_OF_A_TASK = 100;

/** Only those of results that the actor may read. */
export function findRatings(actor: Actor, where: Prisma.RatingWhereInput, take = MOST_LISTED): Promise<Ratings> {
  return readRatings({ AND: [where, { run: resultsReadBy(actor) }] }, take);
}

async function readRatings(where: Prisma.RatingWhereInput, take: number): Promise<Ratings> {
  const rows = await db().rating.findMany({
    where,
    select: {
      runId: true,
      userId: true,
      thumb: true,
      comment: true,
      updatedAt: true,
      run: { select: { revision: true } },
    },
    orderBy: [{ updatedAt: "desc" }, { runId: "desc" }, { userId: "asc" }],
    take,
  });
  const userIds = [...new Set(rows.map(({ userId }) => userId))];
  const users = await inOrderOf(userIds, (ids) => db().user.findMany({ where: ids, select: { id: true, name: true } }));
  const names = new Map(users.map(({ id, name }) => [id, name]));
  return {
    items: rows.map(({ runId, run: { revision }, userId, thumb, comment, updatedAt }) => ({
      ...{ runId, revision, author: { id: userId, name: names.get(userId) ?? "" }, thumb, comment },
      updatedAt: updatedAt.toISOString(),
    })),
  };
}

async function loadResult(tx: Database, actor: Actor, id: string): Promise<Run> {
  const run = await tx.run.findFirst({ where: { id: asUuid(id), ...resultsReadBy(actor) } });
  if (!run) throw new AppError("not_found", "runs.errors.notFound");
  return run;
}

export async function listRunRatings(actor: Actor, { id }: ById): Promise<Ratings> {
  return findRatings(actor, { runId: (await loadResult(db(), actor, id)).id });
}

export async function listConversationRatings(actor: Actor, { id }: ById): Promise<Ratings> {
  // Whoever sees a conversation may read every result in it.
  return readRatings({ run: { conversationId: (await loadConversation(db(), actor, id)).id } }, MOST_LISTED);
}

export async function listTaskRatings(actor: Actor, { id }: ById): Promise<Ratings> {
  return findRatings(actor, { taskId: (await loadTask(db(), actor, id)).id }, MOST_OF_A_TASK);
}

/** Sets or changes the caller's own rating. Whoever may read a result may rate it, viewers too. */
export async function rateRun(caller: Caller, { id, thumb, comment }: RateRun): Promise<Ratings> {
  const { workspaceId, userId } = caller;
  const runId = await transaction(async (tx) => {
    const { id: runId, taskId, status } = await loadResult(tx, caller, id);
    if (!taskId || status !== "succeeded") throw new AppError("conflict", "feedback.errors.noResult");
    const given = { thumb, comment, updatedAt: caller.clock() };
    await tx.rating.upsert({
      where: { runId_userId: { runId, userId } },
      create: { ...given, runId, userId, workspaceId, taskId, comment: comment ?? "" },
      update: given,
    });
    await tx.rating.deleteMany({ where: { runId, userId, thumb: null, comment: "" } });
    return runId;
  });
  return findRatings(caller, { runId });
}
