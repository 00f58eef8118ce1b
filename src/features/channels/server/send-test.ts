import { randomUUID } from "node:crypto";
import type { Caller } from "@/access/caller";
import type { Message } from "@/adapters/adapter";
import { translate } from "@/i18n/messages";
import type { Destination } from "@/lib/destination";
import type { TestResult } from "@/lib/schemas";
import { db, transaction } from "@/server/database/client";
import type { TestChannel } from "../schema";
import { openChannel } from "./config";
import { retryNow } from "./delivery-actions";
import { resolveDestination } from "./destinations";
import { recordLastError } from "./last-error";
import { loadChannel, loadManagedChannel } from "./load";
import { sendPart } from "./send";

export async function testChannel(caller: Caller, { id, ...address }: TestChannel): Promise<TestResult> {
  await loadManagedChannel(db(), caller, id);
  return sendTest(caller, { channelId: id, ...address });
}

/** Sends one short message at once, past the outbox, and says in the actor's language how it went. */
export async function sendTest(caller: Caller, to: Destination): Promise<TestResult> {
  const now = caller.clock();
  const { channelId, userId, chatId } = await resolveDestination(db(), caller, to);
  const channel = await loadChannel(db(), caller, channelId);
  const open = openChannel(channel);
  const message: Message = {
    type: "test",
    title: translate(caller.locale, "channels.test.title"),
    markdown: translate(caller.locale, "channels.test.text"),
  };
  const [content = ""] = open.adapter.split(message);
  const outcome = await sendPart(open, { id: randomUUID(), content, message, to: { userId, chatId } });
  await recordLastError(channel, null, outcome, now);
  if (outcome.status !== "sent") {
    const verdict = outcome.status === "unknown" ? "unknown" : "failed";
    return { ok: false, message: translate(caller.locale, `channels.test.${verdict}`, { detail: outcome.detail }) };
  }
  await transaction((tx) => retryNow(tx, channel.id, now));
  return { ok: true, message: translate(caller.locale, "channels.test.sent") };
}
