import { LOCALES, type Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { type Database, db, transaction } from "@/server/database/client";
import { CODE_MINUTES } from "../rules";
import { closeEvent, type PendingMessage } from "./events";

const QUIET_MINUTES = 1;
const WRONG_CODES_ALLOWED = 5;

/** Part of the stored format. Each has a text in the `bots.answers` messages. */
type Refusal = "unlinked" | "viewer" | "noText" | "archived" | "wrongCode" | "tooManyCodes";

function countRecent(
  tx: Database,
  event: PendingMessage,
  refusal: Refusal,
  minutes: number,
  now: Date,
): Promise<number> {
  const sender = { channelId: event.channel.id, senderId: event.message.sender.id };
  return tx.inboundEvent.count({ where: { ...sender, refusal, createdAt: { gt: new Date(+now - minutes * 60_000) } } });
}

export async function mayTryCode(event: PendingMessage, now: Date): Promise<boolean> {
  return (await countRecent(db(), event, "wrongCode", CODE_MINUTES, now)) < WRONG_CODES_ALLOWED;
}

/** In every language, if the sender's is not known. */
export function answerIn(locale: Locale | undefined, answer: Refusal | "failed"): string {
  return (locale ? [locale] : LOCALES)
    .map((language) => translate(language, `bots.answers.${answer}`, { minutes: CODE_MINUTES }))
    .join("\n\n");
}

/** Closes the event and says why. A flood gets one answer. */
export async function refuse(
  event: PendingMessage,
  refusal: Refusal,
  locale: Locale | undefined,
  now: Date,
): Promise<void> {
  const answer = answerIn(locale, refusal);
  await transaction(async (tx) => {
    // Every wrong code has to be counted, and they have a limit of their own.
    const isRepeat = refusal !== "wrongCode" && (await countRecent(tx, event, refusal, QUIET_MINUTES, now)) > 0;
    await closeEvent(tx, event, isRepeat ? {} : { answer, refusal }, now);
  });
}
