import type { Actor } from "@/access/actor";
import type { Run } from "@/generated/prisma/client";
import { asLocale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { queueMessage } from "@/ledger/outbox";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import { PLAN_REQUEST } from "../plan-request";
import { explainPrivateRead, type PrivateRead } from "../private-read";
import { decideWithin } from "./approvals";

// Approval for a chat held through a bot, where there is no card to click.

const ADDRESS_CHARS = 1500;

export async function askInChat(
  tx: Transaction,
  run: Pick<Run, "id" | "workspaceId" | "ownerId" | "deliverTo">,
  read: PrivateRead,
  now: Date,
): Promise<void> {
  const owner = await tx.user.findUniqueOrThrow({ where: { id: run.ownerId }, select: { locale: true } });
  const locale = asLocale(owner.locale) ?? "en";
  const address = read.address.length > ADDRESS_CHARS ? `${read.address.slice(0, ADDRESS_CHARS)}…` : read.address;
  const text = [
    translate(locale, "approvals.read.inChat.title"),
    // As code, and with a break in it, so that no service takes it for a link and fetches it.
    `\`${address
      .replaceAll("`", "%60")
      .replace(/^https?:\/\//, "")
      .replace(/^[^/]*/, (host) => host.replaceAll(".", "[.]"))}\``,
    explainPrivateRead(read, locale),
    translate(locale, "approvals.read.inChat.how"),
  ].join("\n\n");
  for (const to of (run.deliverTo ?? []) as Destination[])
    await queueMessage(tx, { workspaceId: run.workspaceId, kind: "reply", to, runId: run.id, text }, now);
}

/** Answers the latest request that one of the actor's own messages led to, and says what came of it. */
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
  if (open) await decideWithin(tx, actor, { id: open.id, decision }, now);
  return translate(actor.locale, "approvals.read.inChat.answered", { decision: open ? decision : "none" });
}
