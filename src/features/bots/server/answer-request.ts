import type { Actor } from "@/access/actor";
import type { PressAnswer } from "@/adapters/adapter";
import type { Intent } from "@/features/approvals/chat-answers";
import { questionIn } from "@/features/approvals/question";
import { REPLY_CHARS } from "@/features/approvals/schema";
import { answerWithin, decideWithin } from "@/features/approvals/server/approvals";
import { outcomeOf, WITH_ENDING } from "@/features/approvals/server/chat-outcomes";
import { sendPrivately } from "@/features/approvals/server/chat-requests";
import { approvalsDecidedBy } from "@/features/approvals/server/deciders";
import type { Delivery } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { Ask } from "@/ledger/outbox";
import { AppError } from "@/lib/errors";
import { type Transaction, transaction } from "@/server/database/client";
import { describeError } from "@/server/describe-error";
import { checkLength } from "@/server/limits";

/** `senderId` is the actor's account in the request's channel. With no `intent`, what they typed was unclear. */
type Answering = { actor: Actor; senderId: string; request: Delivery; intent: Intent | null; now: Date };

/** The text may be posted in a group, so it holds nothing of the request. */
type Answered = PressAnswer & { why?: "notYours" | "unclear" | "sentPrivately" | "inApp" };

/** Acts on a press or a typed answer. `within` shares the transaction, and undoes it by throwing. */
export async function answerRequest(
  answering: Answering,
  within?: (tx: Transaction, answered: Answered) => Promise<void>,
): Promise<Answered> {
  const commit = (work: (tx: Transaction) => Promise<Answered>): Promise<Answered> =>
    transaction(async (tx) => {
      const answered = await work(tx);
      await within?.(tx, answered);
      return answered;
    });
  return commit((tx) => act(tx, answering)).catch((error) => {
    if (!(error instanceof AppError)) throw error;
    // Someone else was first, or the answer can't be taken.
    return commit(async () => ({ text: describeError(error, answering.actor.locale).message, isDone: false }));
  });
}

async function act(tx: Transaction, { actor, senderId, request, intent, now }: Answering): Promise<Answered> {
  const { locale } = actor;
  const tell = (why: NonNullable<Answered["why"]>): Answered => ({
    text: translate(locale, `bots.requests.${why}`),
    isDone: false,
    why,
  });
  const id = request.approvalId as string;
  const approval = await tx.approval.findFirst({
    where: { AND: [{ id }, approvalsDecidedBy(actor)] },
    include: WITH_ENDING,
  });
  if (!approval) return tell("notYours");
  const outcome = outcomeOf(approval, locale, now);
  if (outcome) return { text: translate(locale, "bots.requests.closed", { outcome }), isDone: false };
  if (!intent) return tell("unclear");

  const done = (decision: "once" | "deny" | "answer"): Answered => ({
    text: translate(locale, "bots.requests.done", { decision }),
    isDone: true,
  });
  if (intent.kind === "deny") {
    checkLength("reason", intent.reason, REPLY_CHARS);
    await decideWithin(tx, actor, { id, decision: "deny", reason: intent.reason }, now);
    return done("deny");
  }
  // Nobody says yes to what they have not seen.
  const { isPrivate, isWhole } = request.ask as Ask;
  if (!isPrivate) {
    await sendPrivately(tx, actor, request, senderId, now);
    return tell("sentPrivately");
  }
  if (intent.kind === "answer" || intent.kind === "choose") {
    const answer = intent.kind === "answer" ? intent.text : questionIn(approval)?.choices[intent.place];
    if (!answer) return tell("unclear");
    checkLength("answer", answer, REPLY_CHARS);
    await answerWithin(tx, actor, { id, answer }, now);
    return done("answer");
  }
  if (!isWhole) return tell("inApp");
  if (intent.kind === "show") return tell("unclear");
  await decideWithin(tx, actor, { id, decision: "once" }, now);
  return done("once");
}
