import { oncePerStep } from "@/agent/extension";
import type { Run } from "@/generated/prisma/client";
import type { Step } from "@/ledger/steps";
import { db } from "@/server/database/client";
import { rulesOf } from "../run-rules";

// A resumed run and those that it carries on are one piece of work.

/** The steps of the runs that this one carries on, oldest first. */
export const resumedSteps = oncePerStep(async ({ run }): Promise<Step[]> => {
  const stepsOf = (runId: string): Promise<unknown[]> =>
    db().runStep.findMany({ where: { runId }, orderBy: { index: "asc" } });
  return (await Promise.all((rulesOf(run).resumes ?? []).map(stepsOf))).flat() as Step[];
});

/** Whether the task has succeeded since the work began, and so remembers something newer than the failed runs saw. */
export async function isOvertaken(run: Run): Promise<boolean> {
  const [id] = rulesOf(run).resumes ?? [];
  const first = id && (await db().run.findUnique({ where: { id }, select: { scheduledFor: true } }));
  if (!first) return false;
  const where = { taskId: run.taskId, status: "succeeded", scheduledFor: { gt: first.scheduledFor } } as const;
  return (await db().run.findFirst({ where, select: { id: true } })) !== null;
}
