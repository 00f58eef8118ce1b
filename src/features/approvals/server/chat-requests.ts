import type { Actor } from "@/access/actor";
import type { Button } from "@/adapters/adapter";
import { adapterOf } from "@/adapters/adapters";
import { oneLine } from "@/agent/words/phrase";
import type { Delivery } from "@/generated/prisma/client";
import { asLocale, type Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { type Ask, queueMessage } from "@/ledger/outbox";
import type { WrittenRun } from "@/ledger/progress";
import type { Destination, ReplyTo } from "@/lib/destination";
import { workspacePath } from "@/lib/paths";
import type { Database, Transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import { codeOf } from "../chat-answers";
import { PLAN_REQUEST } from "../plan-request";
import { decideWithin } from "./approvals";
import { type ApprovalMessage, approvalMessage } from "./message";

// Requests that are asked, and can be answered, through a bot.

/** Slack takes 75, and a phone shows fewer. */
const LABEL_CHARS = 40;

type Member = Pick<Actor, "workspaceId" | "userId">;
type Reader = { locale: Locale; isPrivate: boolean };

/** How the message lets its reader answer. Undefined in a channel that hears nothing. */
export function askIn(
  channelKind: string,
  approvalId: string,
  { isQuestion, choices, isWhole }: ApprovalMessage,
  { locale, isPrivate }: Reader,
): { approvalId: string; ask: Ask } | undefined {
  const { inbound, hasButtons = false } = adapterOf(channelKind) ?? {};
  if (!inbound) return undefined;
  const button = (value: "approve" | "deny" | "show", style?: Button["style"]): Button => ({
    label: translate(locale, `bots.requests.buttons.${value}`, { isQuestion: String(isQuestion) }),
    value,
    style,
  });
  const way = !isPrivate ? "inGroup" : isQuestion ? "answer" : isWhole ? "approve" : "inApp";
  const toGoOn = {
    inGroup: [button("show", "primary")],
    answer: choices.map((choice, place) => ({ label: oneLine(choice, LABEL_CHARS), value: String(place) })),
    approve: [button("approve", "primary")],
    inApp: [],
  }[way];
  const buttons = hasButtons ? [...toGoOn, button("deny", "danger")] : [];
  const how = translate(locale, `bots.requests.how.${way}`, {
    code: codeOf(approvalId),
    hasButtons: String(hasButtons),
  });
  return { approvalId, ask: { buttons, how, locale, isPrivate, isWhole } };
}

/** Whether it is the direct chat of an account that is linked to the member. */
export async function isOwnChat(
  tx: Database,
  { userId }: Member,
  { channelId, chatId }: Destination,
): Promise<boolean> {
  const chat = chatId ? await tx.chat.findFirst({ where: { channelId, externalId: chatId, isGroup: false } }) : null;
  if (!chat?.personId) return false;
  return (await tx.chatUser.count({ where: { channelId, externalId: chat.personId, userId } })) > 0;
}

async function sendRequest(
  tx: Transaction,
  { workspaceId, userId }: Member,
  approvalId: string,
  { to, ...reader }: Reader & { to: ReplyTo },
  now: Date,
): Promise<void> {
  const channel = await tx.channel.findUnique({ where: { id: to.channelId }, include: { workspace: true } });
  if (!channel) return;
  const { locale } = reader;
  const { run } = await tx.approval.findUniqueOrThrow({
    where: { id: approvalId },
    select: { run: { select: { id: true, taskName: true } } },
  });
  const message = await approvalMessage(tx, approvalId, { ...reader, userId });
  const item = await tx.inboxItem.findFirst({ where: { approvalId, userId }, select: { id: true } });
  const { slug } = channel.workspace;
  const path = item ? workspacePath(slug, "inbox", item.id) : workspacePath(slug, "runs", run.id);
  const site = settings().CARILLON_PUBLIC_URL;
  const link = site ? [`[${translate(locale, "bots.requests.open")}](${site}${path})`] : [];
  const kind = message.isQuestion ? "question" : "alertWaiting";
  const title =
    run.taskName === null ? undefined : translate(locale, "alerts.message.title", { kind, subject: run.taskName });
  const request = askIn(channel.kind, approvalId, message, reader);
  const text = [...message.paragraphs, ...link].join("\n\n");
  await queueMessage(tx, { workspaceId, kind: "reply", to, runId: run.id, title, text, request }, now);
}

/** For a run that answers a message to a bot. */
export async function askInChat(tx: Transaction, run: WrittenRun, approvalId: string, now: Date): Promise<void> {
  const owner = { workspaceId: run.workspaceId, userId: run.ownerId };
  const user = await tx.user.findUniqueOrThrow({ where: { id: run.ownerId }, select: { locale: true } });
  const locale = asLocale(user.locale) ?? "en";
  for (const to of (run.deliverTo ?? []) as ReplyTo[])
    await sendRequest(tx, owner, approvalId, { to, locale, isPrivate: await isOwnChat(tx, owner, to) }, now);
}

/** Sends the whole of a request that a group was told of to one who may decide it, at their linked account, once. */
export async function sendPrivately(
  tx: Transaction,
  actor: Actor,
  { channelId, approvalId }: Delivery,
  accountId: string,
  now: Date,
): Promise<void> {
  if (!channelId || !approvalId) return;
  const sent = await tx.delivery.count({
    where: { approvalId, channelId, toUser: accountId, toChat: null, status: { in: ["pending", "sent"] } },
  });
  const to = { channelId, userId: accountId };
  if (sent === 0) await sendRequest(tx, actor, approvalId, { to, locale: actor.locale, isPrivate: true }, now);
}

/** For `/approve` and `/deny` in the app or over REST: answers the latest request that the actor's own message led to. */
export async function answerInChat(
  tx: Transaction,
  actor: Actor,
  conversationId: string,
  decision: "once" | "deny",
  now: Date,
): Promise<string> {
  const run = { conversationId, ownerId: actor.userId, origin: "chat", status: "waiting" } as const;
  const open = await tx.approval.findFirst({
    where: { run, decision: null, expiresAt: { gt: now }, tool: { not: PLAN_REQUEST } },
    orderBy: { id: "desc" },
  });
  // The transcript has not shown what these would do.
  if (open && !open.privateRead && decision === "once")
    return translate(actor.locale, `approvals.${open.script ? "script" : "write"}.inChat`);
  if (!open) return translate(actor.locale, "bots.requests.none");
  await decideWithin(tx, actor, { id: open.id, decision }, now);
  return translate(actor.locale, "bots.requests.done", { decision });
}
