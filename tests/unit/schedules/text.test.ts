import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createTRPCClient } from "@trpc/client";
import { NextIntlClientProvider } from "next-intl";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { loadCronWords } from "@/features/schedules/cron/describe";
import { ScheduleText } from "@/features/schedules/ui/schedule-text";
import { MESSAGES } from "@/i18n/messages";
import { TRPCProvider } from "@/lib/trpc";
import { normalize } from "./support";

function inWords(schedule, locale = "en") {
  const text = createElement(ScheduleText, { schedule, viewerZone: "Asia/Calcutta" });
  // Nothing is fetched while rendering to a string, so the working week is the usual one.
  const queryClient = new QueryClient();
  const withApi = createElement(TRPCProvider, { queryClient, trpcClient: createTRPCClient({ links: [] }) }, text);
  const withCache = createElement(QueryClientProvider, { client: queryClient }, withApi);
  return renderToStaticMarkup(
    createElement(NextIntlClientProvider, { locale, messages: MESSAGES[locale], timeZone: "UTC" }, withCache),
  );
}

const cron = (text, rest = {}) => ({ kind: "cron", cron: text, ...rest });
const activeHours = { start: "09:00", end: "18:00", weekdays: [1, 2, 3, 4, 5] };

it.each([
  ["Every weekday at 09:00", cron("0 9 * * mon-fri")],
  ["Every day at 00:00 (America/New York)", cron("@daily", { timezone: "America/New_York" })],
  ["Every Saturday and Sunday at 07:30, for 3 runs", cron("30 7 * * 0,6", { end: { count: 3 } })],
  ["Every Fri, Sat, and Sun at 07:30", cron("30 7 * * fri-sun")],
  ["On the 22nd of every month at 09:00, until Jun 1, 2027", cron("0 9 22 * *", { end: { until: "2027-06-01" } })],
  ["On the last day of every month at 09:00", cron("0 9 L * *")],
  ["Cron */5 9 * * *", cron("*/5 9 * * *")],
  ["Every hour", { kind: "interval", everySeconds: 3600, timezone: "UTC" }],
  ["Every 90 seconds", { kind: "interval", everySeconds: 90 }],
  ["Every 25 minutes from 09:00 to 18:00 on weekdays", { kind: "interval", everySeconds: 1500, activeHours }],
  ["Every 2 days at 05:30 from Feb 1, 2027", { kind: "days", startAt: "2027-02-01T00:00Z", everyDays: 2 }],
  ["Once on Feb 1, 2027 at 00:30", { kind: "once", runAt: "2027-01-31T19:00Z" }],
])("%s", (words, input) => expect(inWords(normalize(input))).toBe(words));

it("says when a schedule can't be read", () => expect(inWords(null)).toBe("This schedule can’t be read"));

it.each([
  ["每周一至周五 09:00", cron("0 9 * * mon-fri")],
  ["每天 00:00（America/New York）", cron("@daily", { timezone: "America/New_York" })],
  ["每周六和周日 07:30，共 3 次", cron("30 7 * * 0,6", { end: { count: 3 } })],
  ["每周五、周六和周日 07:30", cron("30 7 * * fri-sun")],
  ["每月 22 日 09:00，截至 2027年6月1日", cron("0 9 22 * *", { end: { until: "2027-06-01" } })],
  ["每月最后一天 09:00", cron("0 9 L * *")],
  ["每小时", { kind: "interval", everySeconds: 3600 }],
  ["每 90 秒", { kind: "interval", everySeconds: 90 }],
  ["周一至周五 09:00 至 18:00，每 25 分钟", { kind: "interval", everySeconds: 1500, activeHours }],
  ["自 2027年2月1日起，每 2 天 05:30", { kind: "days", startAt: "2027-02-01T00:00Z", everyDays: 2 }],
  ["2027年2月1日 00:30，仅一次", { kind: "once", runAt: "2027-01-31T19:00Z" }],
])("%s", (words, input) => expect(inWords(normalize(input), "zh")).toBe(words));

it.each([
  ["en", "*/15 * * * *", "Every 15 minutes"],
  ["zh", "*/15 * * * *", "每隔 15 分钟"],
  ["zh", "0 10 * * 1#2", "在 10:00，限每月的第二个星期一"],
])("puts raw cron into %s: %s", async (locale, text, words) => {
  expect((await loadCronWords(locale))(cron(text))).toBe(words);
});
