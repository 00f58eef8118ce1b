import type { JobSpec } from "@/features/import/schema";
import { splitInterval } from "@/features/schedules/cron/presets";

/** "2030-05-13 09:00", by this machine's clock. */
export function localTime(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

export function scheduleText(schedule: JobSpec["schedule"]): string {
  const { cron, timezone, every_seconds, run_at, repeat_every_days, repeat_count } = schedule;
  if (every_seconds) {
    const { count, unit } = splitInterval(every_seconds);
    return `every ${count}${unit[0]}`;
  }
  if (!run_at) return cron ? `${cron} ${timezone}` : "unreadable";
  const start = run_at.slice(0, 10);
  if (!repeat_every_days) return `once on ${start}`;
  return `${repeat_every_days === 1 ? "daily" : `every ${repeat_every_days} days`} from ${start}${repeat_count ? `, ${repeat_count} times` : ""}`;
}
