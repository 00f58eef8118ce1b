import type { Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { explainReason } from "@/i18n/reasons";
import type { AlertReason } from "../rules";

/** What happened, then why and what to do about it. */
export function explainAlert(reason: AlertReason, locale: Locale, seesConversation: boolean): string {
  const headline = explainReason(reason, locale, seesConversation) ?? "";
  const cause = explainReason(reason.cause, locale, seesConversation);
  return cause ? translate(locale, "alerts.message.withCause", { headline, cause }) : headline;
}
