import type { OwnText, Quote } from "@/lib/quote";
import type { Locale } from "./locales";
import { type Messages, translateMarkup } from "./messages";

/** Stored as a code, not a sentence, so that it can be read in any language. Codes are part of the stored format. */
export type Reason = {
  code: keyof Messages["reasons"];
  /** The whole workspace reads these, for good. So no plain string fits, and each text has to be vouched for. */
  values?: Record<string, OwnText | number>;
  /** A message shows it as `<quoting>It said: {quote}</quoting>`, all of which is left out when it is withheld. */
  quote?: Quote;
};

/** Puts a stored reason into words. Its quote is for those who see the conversation of the run that it is about. */
export function explainReason(stored: unknown, locale: Locale, seesConversation = false): string | null {
  const reason = stored as Reason | null;
  if (!reason) return null;
  const quote = (seesConversation && reason.quote) || "";
  const quoting = (words: string): string => quote && words;
  return translateMarkup(locale, `reasons.${reason.code}`, {
    trigger: "scheduled",
    ...reason.values,
    quote,
    quoting,
  }).trimEnd();
}

/** A run's own reason, with advice that fits how it was started: a chat has no Run now, and no settings to raise. */
export function explainRun(
  { reason, origin: trigger }: { reason: unknown; origin: string },
  locale: Locale,
  seesConversation: boolean,
): string | null {
  const stored = reason as Reason | null;
  return explainReason(stored && { ...stored, values: { ...stored.values, trigger } }, locale, seesConversation);
}
