import { createTranslator, type MarkupTranslationValues, type MessageKeys, type NestedKeyOf } from "next-intl";
import * as en from "./en";
import type { Locale } from "./locales";
import * as zh from "./zh";

export type Messages = typeof en;
export type MessageKey = MessageKeys<Messages, NestedKeyOf<Messages>>;
export type MessageValues = Record<string, string | number>;

declare module "next-intl" {
  interface AppConfig {
    Locale: Locale;
    Messages: Messages;
  }
}

// Copied, since React sends only plain objects to the browser.
export const MESSAGES: Record<Locale, Messages> = { en: { ...en }, zh: { ...zh } };

const translators = {
  en: createTranslator({ locale: "en", messages: MESSAGES.en }),
  zh: createTranslator({ locale: "zh", messages: MESSAGES.zh }),
};

/** For text that leaves the server outside a page: API errors and run reasons. */
export function translate(locale: Locale, key: MessageKey, values?: MessageValues): string {
  return translators[locale](key, values);
}

/** The same for a message with tags, each of which is a function in `values`. */
export function translateMarkup(locale: Locale, key: MessageKey, values: MarkupTranslationValues): string {
  return translators[locale].markup(key, values);
}
