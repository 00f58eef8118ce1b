import type { CheckedCall, StepContext } from "@/agent/extension";
import type { CallOutcome, Outcome } from "@/agent/outcome";
import { REMARK } from "@/agent/read-call";
import { failure, type Remote } from "@/agent/tool";
import type { Approval, Prisma, Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { WrittenRun } from "@/ledger/progress";
import { db, type Transaction } from "@/server/database/client";
import { PLAN_REQUEST } from "../plan-request";
import type { PrivateRead } from "../private-read";
import type { ScriptChange } from "../script-change";
import { askApprovers } from "./approvers";
import { askInChat } from "./chat-requests";

// What a run has been allowed, and how it asks.

const APPROVAL_MS = 24 * 60 * 60 * 1000;
const REASON_CHARS = 1000;
const REFUSALS = {
  denied: "The run's owner denied this call, so it was not made. Don't try it again in this run.",
  expired: "Nobody approved this call within a day, so it was not made. Don't try it again in this run.",
};

export type ApprovalRequest = {
  runId: string;
  stepIndex: number;
  tool: string;
  scope: string;
  input: unknown;
  privateRead?: PrivateRead;
  script?: ScriptChange;
  earlierWrite?: Prisma.InputJsonValue;
  remote?: Remote;
  agentReason?: string;
};
export type Asked = Omit<ApprovalRequest, "scope">;
type Refusal = { why: keyof typeof REFUSALS; reply?: string | null };
type Decision = "allowed" | "ask" | Refusal;

/** The model's reason is what it said in the turn of the call, or a remark among the arguments that no tool reads. */
export function askedBy({ run, steps }: StepContext, { index, call, tool, input }: CheckedCall): Asked {
  const remarks = Object.entries(call.input ?? {}).filter(([key]) => REMARK.test(key) && !(key in (input as object)));
  const turn = steps.findLast((step) => step.kind === "model");
  const said = [...remarks.map(([, text]) => text), turn?.content.text].find(
    (text) => typeof text === "string" && text.trim(),
  );
  const agentReason = (said as string | undefined)?.trim().slice(-REASON_CHARS).toWellFormed();
  return { runId: run.id, stepIndex: index, tool: tool.name, input: call.input, remote: call.remote, agentReason };
}

/** Whether a run may make a call that writes: by an answer, its task's grant, or one for its conversation. */
export async function decisionOnWrite(run: Run, request: ApprovalRequest): Promise<Decision> {
  const { taskId, conversationId, ownerId } = run;
  const { tool, scope } = request;
  const decision = await decisionOn(taskId, request, (earlier) => earlier.tool === tool && earlier.scope === scope);
  if (decision !== "ask") return decision;
  const granted = taskId
    ? db().grant.count({ where: { taskId, tool, scope } })
    : db().approval.count({ where: { tool, scope, isForConversation: true, run: { conversationId, ownerId } } });
  return (await granted) > 0 ? "allowed" : "ask";
}

/** What the owner has answered for this step, or has refused for an earlier call that `isAlike`. */
export async function decisionOn(
  taskId: string | null,
  { runId, stepIndex, tool }: Pick<ApprovalRequest, "runId" | "stepIndex" | "tool">,
  isAlike: (earlier: { tool: string; scope: string }) => boolean,
): Promise<Decision> {
  type Row = { isDeleted: boolean; asked: Pick<Approval, "stepIndex" | "tool" | "scope" | "decision" | "reply">[] };
  const [{ isDeleted, asked }] = await db().$queryRaw<[Row]>`
    -- A waiting run wakes only for a decision or the deadline, so one that is still open has expired.
    WITH expired AS (UPDATE approvals SET decision = 'expired' WHERE run_id = ${runId}::uuid AND decision IS NULL)
    SELECT EXISTS (SELECT FROM tasks WHERE id = ${taskId}::uuid AND status = 'deleted') AS "isDeleted",
           coalesce(json_agg(asked), '[]') AS asked
    FROM (SELECT step_index AS "stepIndex", tool, scope, decision, reply FROM approvals WHERE run_id = ${runId}::uuid) asked`;
  if (isDeleted) return { why: "denied" };
  // A refusal holds for the rest of the run, or a stubborn model would ask again and again. One with a reason may be met.
  const answer =
    asked.find((earlier) => earlier.stepIndex === stepIndex && earlier.tool === tool) ??
    asked.find((earlier) => earlier.decision !== "approved" && !earlier.reply && isAlike(earlier));
  if (!answer) return "ask";
  return answer.decision === "approved" ? "allowed" : { why: answer.decision ?? "expired", reply: answer.reply };
}

export function refused({ why, reply }: Refusal, texts = REFUSALS): CallOutcome {
  const text = reply
    ? `This call was denied, so it was not made. The reason given: ${JSON.stringify(reply)}\nIf a changed call would meet that, make it. Otherwise go on without it.`
    : texts[why];
  return { result: { ...failure(text), meta: { isDenied: true } } };
}

/** A decision wakes the run. Otherwise it wakes at the deadline, and finds the request expired. */
export function waitForApproval(request: ApprovalRequest, reason: Reason, now: Date): Outcome {
  const expiresAt = new Date(+now + APPROVAL_MS);
  async function ask(tx: Transaction, run: WrittenRun): Promise<void> {
    const { id: runId, workspaceId, ownerId: userId } = run;
    const inboxItems = { create: { workspaceId, userId, kind: "approval", runId, createdAt: now } } as const;
    const input = request.input as Prisma.InputJsonValue;
    const { id } = await tx.approval.create({ data: { ...request, input, expiresAt, createdAt: now, inboxItems } });
    if (run.taskId) await askApprovers(tx, run.taskId, now);
    if (run.origin === "chat" && run.deliverTo && request.tool !== PLAN_REQUEST) await askInChat(tx, run, id, now);
  }
  return { next: "wait", until: expiresAt, reason, afterWrite: [ask] };
}
