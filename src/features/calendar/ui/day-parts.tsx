"use client";

import { PlusIcon } from "lucide-react";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { SpecialDay } from "@/features/schedules/schema";
import { cn } from "@/lib/utils";
import { useStartOneOff } from "./use-calendar-actions";
import { SHORT_DAY, useWallFormat } from "./use-wall-format";

type DayProps = { date: string; today: string; className?: string };

export function DayNumber({ date, today, className }: DayProps): ReactNode {
  return (
    <span
      className={cn(
        "grid size-6 place-items-center rounded-full font-medium text-xs tabular-nums",
        className,
        date === today && "bg-primary text-primary-foreground",
      )}
    >
      {Number(date.slice(-2))}
    </span>
  );
}

/** Marks a day off or a make-up working day. Where there is no room for words, a dot stands in. */
export function SpecialDayLabel({ special }: { special: SpecialDay | undefined }): ReactNode {
  const t = useTranslations("calendar");
  const locale = useLocale();
  if (!special) return null;
  const text = special.works ? t("workingDay") : (special.name?.[locale] ?? t("dayOff"));
  return (
    <span title={text} className="flex min-w-0 items-center gap-1 font-normal text-muted-foreground text-xs">
      <span className={cn("size-1.5 shrink-0 rounded-full", special.works ? "bg-warning" : "bg-success")} />
      <span className="truncate max-sm:in-[.calendar-grid]:sr-only">{text}</span>
    </span>
  );
}

/** What a click on an empty slot does, for the keyboard and the agenda. */
export function NewOneOffButton({ date, today, className }: DayProps): ReactNode {
  const t = useTranslations("calendar");
  const formatWall = useWallFormat();
  const start = useStartOneOff();
  if (!start || date < today) return null;
  return (
    <Button
      variant="ghost"
      size="icon-sm"
      className={cn("size-6", className)}
      aria-label={t("newOn", { date: formatWall(date, SHORT_DAY) })}
      onClick={() => start({ wall: Date.parse(date), isWholeDay: true })}
    >
      <PlusIcon className="size-3.5" />
    </Button>
  );
}

type MoreProps = { date: string; count: number; className?: string; onClick?: () => void };

export function MoreButton({ date, count, className, onClick }: MoreProps): ReactNode {
  const t = useTranslations("calendar");
  const formatWall = useWallFormat();
  return (
    <button
      type="button"
      aria-label={t("moreOn", { count, date: formatWall(date, SHORT_DAY) })}
      className={cn(
        "@container block w-full cursor-pointer truncate rounded-[5px] text-left font-medium text-muted-foreground text-xs -outline-offset-2 hover:bg-accent hover:text-foreground",
        className,
      )}
      onClick={onClick}
    >
      <span className="px-2 @max-[5rem]:hidden">{t("more", { count })}</span>
      <span className="px-0.5 text-[0.625rem] @min-[5rem]:hidden">{t("moreShort", { count })}</span>
    </button>
  );
}
