import type { Actor } from "@/access/actor";
import type { Conversation } from "@/generated/prisma/client";
import type { Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import type { LockedTx } from "@/ledger/lock";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import { isHeldByTask } from "../gate";
import { closedCount, type Plan } from "../plan";
import { planRequestIn, readReply } from "../wording";
import { abandon, approve, noteCancellation } from "./decide";
import { findCurrentPlan, findPlanRun, settingsFor } from "./load";
import { planStore } from "./parts";
import { mayCancelAll, mayCancelOthers } from "./permissions";
import { cancelRequests, findOwedRequest, findRequesters, recordRequest } from "./requests";
import { showingNow, wasShownLast } from "./shown";

/** Who is speaking, and where. `chatApp` is left out in the web app and over REST. */
export type Speaker = { actor: Actor; conversation: Conversation; chatApp?: Destination; now: Date };

type Taken = { runId: string | null; reply?: string };
type Said = "off" | `errors.${"busy" | "othersOpen" | "mayNotCancel"}` | `said.${"cancelled" | "approved"}`;

const say = ({ actor }: Speaker, key: Said): Taken => ({ runId: null, reply: translate(actor.locale, `plans.${key}`) });

/** Deals with a message that the server itself must answer or act on. Null if it is one for the model. */
export async function takePlanMessage(
  tx: LockedTx,
  speaker: Speaker,
  { text, attachments }: { text: string; attachments: string[] },
): Promise<Taken | null> {
  if (planRequestIn(text) !== null) return refuseRequest(tx, speaker);
  const reply = attachments.length > 0 ? null : readReply(text);
  if (!reply) return null;
  return reply === "cancellation" ? takeCancellation(tx, speaker, text) : takeGoAhead(tx, speaker, text);
}

/** Call it for each message that is queued for the model. */
export async function noteQueued(
  tx: Transaction,
  { conversation }: Speaker,
  runId: string,
  text: string,
): Promise<void> {
  if (planRequestIn(text) === null) return;
  const { needUserConfirm: needsApproval } = await settingsFor(tx, conversation);
  await recordRequest(tx, { runId, conversationId: conversation.id, needsApproval });
}

async function refuseRequest(tx: Transaction, speaker: Speaker): Promise<Taken | null> {
  const { actor, conversation } = speaker;
  if (!(await settingsFor(tx, conversation)).enabled) return say(speaker, "off");
  const plan = await findCurrentPlan(tx, conversation.id);
  const planRun = await findPlanRun(tx, plan);
  // Behind a task that is running, the request just queues.
  if (planRun?.hasTask && planRun.isWaiting) return say(speaker, "errors.busy");
  const mayReplace = await mayCancelAll(tx, actor, conversation, planRun?.hasTask ? null : plan);
  return mayReplace ? null : say(speaker, "errors.othersOpen");
}

async function takeGoAhead(tx: LockedTx, speaker: Speaker, text: string): Promise<Taken | null> {
  const { actor, conversation, chatApp, now } = speaker;
  const plan = await findCurrentPlan(tx, conversation.id);
  if (plan?.askerId !== actor.userId) return null;
  const planRun = await findPlanRun(tx, plan);
  const isContinuation = readReply(text) === "continuation";
  if (plan.approved ? planRun?.holds : isContinuation) return null;
  // "Continue" names what it wants, as the button does, unless the talk has moved on to another plan.
  const namesPlan = isContinuation && !planRun?.hasTask && (await findRequesters(tx, conversation.id)).length === 0;
  if (!namesPlan && !(await wasShownLast(tx, plan, chatApp))) return null;

  const runId = await approve(tx, actor, plan, text, now);
  return isHeldByTask(planRun) ? say(speaker, "said.approved") : { runId };
}

/** Cancels what is the speaker's own. With nothing of their own, an admin cancels everyone's. */
async function takeCancellation(tx: LockedTx, speaker: Speaker, text: string): Promise<Taken | null> {
  const { actor, conversation, now } = speaker;
  const { id: conversationId } = conversation;
  const current = await findCurrentPlan(tx, conversationId);
  const planRun = await findPlanRun(tx, current);
  // A passing "never mind" is not about a task that is at work, nor about another's task.
  const isAside = planRun?.hasTask && (current?.askerId !== actor.userId || (planRun.holds && current.approved));
  const plan = isAside ? null : current;
  const askers = [...(await findRequesters(tx, conversationId)), ...(plan ? [plan.askerId] : [])];
  if (askers.length === 0) return null;
  const askerId = askers.find((userId) => userId === actor.userId);
  if (!askerId && !(await mayCancelOthers(tx, actor, conversation))) return say(speaker, "errors.mayNotCancel");

  await cancelRequests(tx, { conversationId, askerId }, now);
  if (plan && (!askerId || plan.askerId === askerId)) await abandon(tx, plan, now);
  await noteCancellation(tx, actor, conversationId, text, now);
  return say(speaker, "said.cancelled");
}

/** The answer to a bare `/plan`. */
export async function showCurrentPlan(tx: Transaction, { actor, conversation, chatApp }: Speaker): Promise<string> {
  const { locale } = actor;
  if (await findOwedRequest(tx, conversation.id)) return translate(locale, "plans.said.owed");
  const plan = await findCurrentPlan(tx, conversation.id);
  if (!plan) return translate(locale, (await settingsFor(tx, conversation)).enabled ? "plans.said.none" : "plans.off");
  // In the web app, nobody else sees this answer.
  if (chatApp || plan.askerId === actor.userId)
    await planStore.save(tx, { ...plan, shown: await showingNow(tx, conversation.id, chatApp !== undefined) });
  return planAsText(plan, locale);
}

/** For a chat app, which has no card and no panel. */
export function planAsText({ name, description, subtasks, approved }: Plan, locale: Locale): string {
  const lines = subtasks.map((subtask, place) => {
    const state = subtask.state === "todo" ? "" : ` (${translate(locale, `plans.states.${subtask.state}`)})`;
    const detail = subtask.outcome || subtask.description;
    return `${place + 1}. ${subtask.name}${state}${detail && `: ${detail}`}`.replace(/\s+/g, " ");
  });
  const howToReply = approved
    ? translate(locale, "plans.said.howToContinue", { closed: closedCount(subtasks), total: subtasks.length })
    : translate(locale, "plans.said.howToApprove");
  return [name, description, lines.join("\n"), howToReply].filter(Boolean).join("\n\n");
}
