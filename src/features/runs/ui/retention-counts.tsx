import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { COUNTED, PERIOD_NAMES, type PreviewRetention, type RetentionPreview } from "@/features/runs/retention-schema";

type RetentionCountsProps = { periods: PreviewRetention; counts: RetentionPreview };

export function RetentionCounts({ periods, counts }: RetentionCountsProps): ReactNode {
  const t = useTranslations("runs.retention");
  const format = useFormatter();
  const rows = PERIOD_NAMES.flatMap((period) => {
    const days = periods[period];
    return days ? COUNTED[period].map((name) => ({ name, days, count: counts[name] })) : [];
  });
  return (
    <ul className="divide-y rounded-lg border">
      {rows.map(({ name, days, count }) => (
        <li key={name} className="flex items-baseline gap-2 px-3 py-1.5">
          {t(`counted.${name}`)} <span className="text-muted-foreground text-xs">{t("olderThan", { days })}</span>{" "}
          <span className="ml-auto shrink-0 font-medium tabular-nums">
            {counts.estimated.includes(name)
              ? t("about", { count: Number(count.toPrecision(2)) })
              : format.number(count)}
          </span>
        </li>
      ))}
    </ul>
  );
}
