"use client";

import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fact, Facts } from "@/components/facts";
import { SettingsSection } from "@/components/settings/settings-section";
import type { LastDay } from "@/engine/upkeep/last-day";
import { Figure, Figures } from "@/features/admin/ui/figures";
import { RunStatusLabel } from "@/features/runs/ui/run-status";
import { useDuration } from "@/lib/hooks/use-duration";

const OUTCOMES = ["succeeded", "failed", "skipped_missed", "skipped_busy", "cancelled"] as const;

export function LastDaySection({ day }: { day: LastDay }): ReactNode {
  const t = useTranslations("admin.day");
  const format = useFormatter();
  const duration = useDuration();
  const { lateness, deliveries } = day;

  return (
    <SettingsSection title={t("title")} description={day.isSample ? t("sample", { count: day.runs }) : undefined}>
      <Figures>
        {OUTCOMES.map((status) => (
          <Figure
            key={status}
            label={<RunStatusLabel status={status} />}
            value={format.number(day.outcomes[status] ?? 0)}
          />
        ))}
        <Figure label={t("tokens")} value={format.number(day.tokens, { notation: "compact" })} />
      </Figures>
      <Facts>
        <Fact label={t("lateness")}>
          {lateness
            ? t("late", {
                median: duration(lateness.median),
                p95: duration(lateness.p95),
                worst: duration(lateness.worst),
              })
            : t("noFires")}
        </Fact>
        <Fact label={t("deliveries")}>
          {t("delivered", {
            sent: deliveries.sent ?? 0,
            failed: deliveries.failed ?? 0,
            unknown: deliveries.unknown ?? 0,
          })}
        </Fact>
      </Facts>
    </SettingsSection>
  );
}
