import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { approvalsDecidedBy } from "@/features/approvals/server/deciders";
import { Prisma, type Run } from "@/generated/prisma/client";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { ownText } from "@/lib/quote";
import type { ById, Page } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import { asUuid, newestBySql } from "@/server/database/queries";
import type { ListRuns, Pass, RunDetail, RunView } from "../schema";
import { conditionsOf } from "./filter";
import { whyHidden } from "./hidden";
import { isInChain, passOf } from "./pass";
import { precheckOf, stepsOf } from "./steps";
import { toRunViews } from "./views";

export async function listRuns(actor: Actor, input: ListRuns): Promise<Page<RunView>> {
  const { scope, kind } = conditionsOf(actor, input);
  const { items, nextCursor } = await newestBySql(
    Prisma.sql`scheduled_for`,
    input,
    (head) => [head(Prisma.sql`runs WHERE ${scope} AND ${kind}`)],
    (where) => db().run.findMany({ where }),
  );
  return { items: await toRunViews(actor, items), nextCursor };
}

export async function getRun(actor: Actor, { id }: ById): Promise<RunDetail> {
  const stored = await loadRun(actor, id);
  const [view] = (await toRunViews(actor, [stored])) as [RunView];
  const hidden = view.conversationId ? null : await whyHidden(actor, stored);
  const run = {
    ...view,
    hidden,
    asksYou: await asks(actor, stored),
    isShared: await isShared(stored),
    isInChain: await isInChain(stored),
  };
  if (!run.conversationId) return { ...run, steps: [], precheck: null, triggerBody: null };
  const steps = await stepsOf(actor, run.id);
  const precheck = steps[0]?.kind === "precheck" ? await precheckOf(run.id) : null;
  return { ...run, steps, precheck, triggerBody: stored.origin === "chat" ? null : stored.payload };
}

async function asks(actor: Actor, { id: runId, status }: Run): Promise<boolean> {
  const where = { runId, decision: null, AND: approvalsDecidedBy(actor) };
  return status === "waiting" && (await db().approval.count({ where })) > 0;
}

async function isShared({ id: runId, status }: Run): Promise<boolean> {
  const where = { runId, expiresAt: { gt: new Date() } };
  return status === "succeeded" && (await db().shareLink.count({ where })) > 0;
}

export async function getPass(actor: Actor, { id }: ById): Promise<Pass> {
  return passOf(actor, await loadRun(actor, id));
}

/** Without its steps. */
export async function getRunView(actor: Actor, { id }: ById): Promise<RunView> {
  const [run] = (await toRunViews(actor, [await loadRun(actor, id)])) as [RunView];
  return run;
}

export async function cancelRun(caller: Caller, { id }: ById): Promise<RunView> {
  const run = await loadRun(caller, id);
  authorize(caller, "run:cancel", run);
  const reason = { code: "cancelled", values: { name: ownText(caller.name) } } as const;
  // Someone in a chat service is waiting for an answer, and gets it as far as it went.
  await changeQueue((tx) => cancelOpenRuns(tx, { id: run.id }, reason, caller.clock(), { answersChat: true }));

  const ended = await getRunView(caller, { id });
  if (ended.status !== "cancelled") throw new AppError("conflict", "runs.errors.alreadyEnded");
  return ended;
}

export async function loadRun(actor: Actor, id: string, tx: Database = db()): Promise<Run> {
  const run = await tx.run.findFirst({ where: { id: asUuid(id), workspaceId: actor.workspaceId } });
  if (!run) throw new AppError("not_found", "runs.errors.notFound");
  return run;
}
