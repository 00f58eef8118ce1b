import type { Locale } from "@/i18n/locales";
import type { CronSchedule } from "../schema";
import { restrictsBothDays, splitCron } from "./fields";

/** Null for an expression that it can't put into words. */
export type CronWords = (schedule: CronSchedule) => string | null;

/** Downloads cronstrue with one language. */
export async function loadCronWords(locale: Locale): Promise<CronWords> {
  const isChinese = locale === "zh";
  const [{ default: cronstrue }] = await Promise.all([
    import("cronstrue"),
    isChinese && import("cronstrue/locales/zh_CN.js"),
  ]);
  return ({ cron, dayMatch }) => {
    const fields = splitCron(cron);
    if (!fields) return null;
    try {
      const words = cronstrue.toString(Object.values(fields).join(" "), {
        locale: isChinese ? "zh_CN" : "en",
        use24HourTimeFormat: true,
        logicalAndDayFields: dayMatch === "both" || !restrictsBothDays(fields),
      });
      return isChinese ? tidyChinese(words) : words;
    } catch {
      return null;
    }
  };
}

/** cronstrue's Chinese has Latin commas, and spaces in some of the wrong places. */
function tidyChinese(words: string): string {
  return words
    .replace(/\s*,\s*/g, "，")
    .replace(/(?<=\p{sc=Han})\s+(?=\p{sc=Han})/gu, "")
    .replace(/(?<=\p{sc=Han})(?=\d)|(?<=\d)(?=\p{sc=Han})/gu, " ");
}
