"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleDollarSignIcon, CirclePauseIcon, CircleXIcon, ClockAlertIcon, SendIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { LATE_AFTER_MINUTES } from "@/features/alerts/limits";
import { AlertChannelForm } from "@/features/alerts/ui/alert-channel-form";
import { FAILURES_BEFORE_PAUSE } from "@/lib/failure-streak";
import { useTRPC } from "@/lib/trpc";

const CAUSES = [
  ["failure", CircleXIcon],
  ["skip", ClockAlertIcon],
  ["delivery", SendIcon],
  ["pause", CirclePauseIcon],
  ["budget", CircleDollarSignIcon],
] as const;

export function AlertSettings(): ReactNode {
  const t = useTranslations("alerts.settings");
  const { may } = useWorkspace();
  const query = useQuery(useTRPC().alerts.settings.queryOptions());
  return (
    <>
      {may("channels:own") ? (
        <SettingsSection title={t("title")} description={t("description")}>
          {query.data ? <AlertChannelForm saved={query.data} /> : <QueryFallback query={query} />}
        </SettingsSection>
      ) : (
        <SettingsSection title={t("title")} description={t("viewer")} />
      )}
      <SettingsSection title={t("whenTitle")} description={t("whenDescription")}>
        <ul className="divide-y rounded-lg border">
          {CAUSES.map(([cause, Icon]) => (
            <li key={cause} className="flex gap-3 px-4 py-2.5">
              <Icon className="mt-0.75 size-3.5 shrink-0 text-muted-foreground" />
              {t(`when.${cause}`, { minutes: LATE_AFTER_MINUTES, runs: FAILURES_BEFORE_PAUSE })}
            </li>
          ))}
        </ul>
      </SettingsSection>
    </>
  );
}
