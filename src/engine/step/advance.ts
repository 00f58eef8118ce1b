import { findActor } from "@/access/actor";
import { can } from "@/access/roles";
import { isBlankChecklist } from "@/features/runs/checklist";
import { rulesOf } from "@/features/runs/run-rules";
import type { Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { type Lease, takeLease } from "@/ledger/leases";
import type { Step } from "@/ledger/steps";
import type { PrivateData, PrivateSource } from "@/lib/private-data";
import { ownText } from "@/lib/quote";
import { inBatches, shared } from "@/server/database/batches";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { takeCheckStep } from "./check-step";
import { type NextStep, nextStep } from "./journal";
import { takeModelStep } from "./model-step";
import { type Outcome, recordOutcome } from "./outcome";
import { seatFor } from "./plan-seat";
import { beforeTurn, heldToPlan } from "./plan-turns";
import { takePrecheckStep } from "./precheck-step";
import type { StepContext } from "./step-context";
import { heldToRules } from "./success";
import { takeToolStep } from "./tool-step";
import { toolsFor } from "./tools";

const MAX_CRASHES = 3;

/**
 * Takes a running run one step further: one model call or one tool call. Returns whether the next step can follow at
 * once. Calling it twice, late, or for a run that has ended does nothing.
 */
export async function advanceRun(runId: string, clock = (): Date => new Date()): Promise<boolean> {
  const lease = await takeLease(runId, clock());
  if (!lease) return false;
  try {
    const taken = await takeStep(lease, clock);
    const outcome = taken && (await recordOutcome(lease, taken, clock()));
    if (!outcome) return false;
    if (outcome.next === "retry") log.warn({ runId, reason: outcome.reason.code }, "A step will be retried");
    return outcome.next === "continue" || outcome.next === "fallBack";
  } catch (error) {
    if (lease.signal.aborted) return false;
    throw error;
  } finally {
    lease.drop();
  }
}

const findLeasedRun = inBatches(async (leases: readonly Lease[]) => {
  const runs = await db().run.findMany({
    where: { id: { in: leases.map(({ runId }) => runId) } },
    include: { steps: { orderBy: { index: "asc" } }, conversation: true, messages: { where: { role: "user" } } },
  });
  return leases.map(({ token }) => runs.find(({ leaseToken }) => leaseToken === token));
});

const findOwner = shared((member: { workspaceId: string; userId: string }) => findActor(member));
const findAgent = shared((id: string) => db().agent.findUnique({ where: { id } }));

async function takeStep(lease: Lease, clock: () => Date): Promise<Outcome | null> {
  const run = await findLeasedRun(lease);
  if (!run) return null;
  const { conversation, workspaceId, stepCrashes: crashes } = run;
  const [prompt] = run.messages;
  if (!conversation || !prompt) return { next: "fail", reason: { code: "conversationDeleted" } };
  if (crashes >= MAX_CRASHES) return { next: "fail", reason: { code: "crashed", values: { crashes } } };

  const [owner, agent] = await Promise.all([
    findOwner({ workspaceId, userId: run.ownerId }),
    findAgent(run.agentId ?? conversation.agentId),
  ]);
  if (!owner || !can(owner, "chat")) return { next: "fail", reason: { code: "ownerLeft" } };
  if (!agent) return { next: "fail", reason: { code: "agentDeleted" } };

  if (rulesOf(run).isHeartbeat && isBlankChecklist(prompt.text))
    return { next: "idle", reason: { code: "blankChecklist" } };

  const has = (toolset: string): boolean => !agent.disabledToolsets.includes(toolset);
  const privateData: PrivateData = {
    sources: new Set([...run.privateData, ...conversation.privateData] as PrivateSource[]),
  };
  const { tools, missing } = await toolsFor({
    privateData,
    owner,
    runId: run.id,
    run,
    agentId: agent.id,
    conversation,
    has,
  });
  const steps = run.steps as unknown as Step[];
  const facts = { run, owner, agent, conversation, prompt, steps };
  const context = { ...facts, clock, lease, tools, privateData, missingTools: missing, seat: await seatFor(facts) };
  // A resumed run has its plan from the start, and its pre-check has been passed before.
  const outcome = await takeNext(context, nextStep(steps, context.seat?.plan ? {} : rulesOf(run)));
  const missingTools = [...new Set([...run.missingTools, ...missing])];
  if (!outcome) return null;
  const held = await heldToRules(context, heldToPlan(context, outcome));
  return {
    ...held,
    missingTools,
    privateData: [...privateData.sources],
    standingReason: standingReason(run, missingTools),
  };
}

async function takeNext(context: StepContext, next: NextStep): Promise<Outcome | null> {
  switch (next.kind) {
    case "precheck":
      return takePrecheckStep(context);
    case "model":
      return (await beforeTurn(context, next.index)) ?? takeModelStep(context, next);
    case "tool":
      return takeToolStep(context, next);
    case "check":
      return takeCheckStep(context, next);
  }
}

/** A run that got by with less than it should have had is still a success, but says so. */
function standingReason({ onFallback, reason }: Run, missingTools: string[]): Reason | undefined {
  if (missingTools.length > 0) return { code: "toolsMissing", values: { names: ownText(missingTools.join(", ")) } };
  if (!onFallback) return undefined;
  return (reason as Reason | null)?.code === "onFallback" ? (reason as Reason) : { code: "stillOnFallback" };
}
