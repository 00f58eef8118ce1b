"use client";

import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { InstanceStatus } from "@/api/status";
import { Fact, Facts } from "@/components/facts";
import { SettingsSection } from "@/components/settings/settings-section";
import { useDateTime } from "@/components/time";

/** A setting's value, or the variable that would give it one. */
function Setting({
  label,
  value,
  variable,
}: {
  label: string;
  value: string | false | null;
  variable: string;
}): ReactNode {
  const t = useTranslations("admin.setup");
  return (
    <Fact label={label}>
      {value || (
        <span className="text-muted-foreground">
          {t("unset")} · <code className="font-mono text-xs">{variable}</code>
        </span>
      )}
    </Fact>
  );
}

export function SetupSection({ status: { server, database, engine, setup } }: { status: InstanceStatus }): ReactNode {
  const t = useTranslations("admin.setup");
  const format = useFormatter();
  const dateTime = useDateTime();
  const memory = format.number(Math.round(server.memoryBytes / 1e6), { style: "unit", unit: "megabyte" });
  const ticked = engine.tickedAt
    ? t("ticked", { time: dateTime(engine.tickedAt, { seconds: true }) })
    : t("neverTicked");

  return (
    <SettingsSection title={t("title")}>
      <Facts>
        <Fact label={t("version")}>{t("versions", { carillon: server.version, node: server.node })}</Fact>
        <Fact label={t("process")}>{t("since", { time: dateTime(server.startedAt), memory })}</Fact>
        <Fact label={t("database")}>{t(`databases.${database.kind}`, { version: database.version })}</Fact>
        <Fact label={t("scheduler")}>
          {t(`drivers.${engine.driver}`)} · {ticked}
        </Fact>
        <Setting label={t("address")} value={setup.publicUrl} variable="CARILLON_PUBLIC_URL" />
        <Setting label={t("model")} value={setup.model} variable="CARILLON_MODEL" />
        <Setting label={t("mail")} value={setup.hasMail && t("on")} variable="CARILLON_SMTP_URL" />
        <Setting label={t("metrics")} value={setup.hasMetrics && t("on")} variable="CARILLON_METRICS_TOKEN" />
        <Setting label={t("ping")} value={setup.hasPing && t("on")} variable="CARILLON_PING_URL" />
      </Facts>
    </SettingsSection>
  );
}
