"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { LockIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { EmptyState } from "@/components/empty-state";
import { OptionSelect } from "@/components/form/option-select";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { AUDIT_SUBJECTS, type AuditSubject } from "@/features/team/options";
import { AuditEvent } from "@/features/team/ui/audit-event";
import { MemberPicker, type Person } from "@/features/team/ui/member-picker";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";

export function AuditLog(): ReactNode {
  const t = useTranslations("team.audit");
  return useWorkspace().may("audit:read") ? <Events /> : <EmptyState icon={LockIcon} title={t("adminsOnly")} />;
}

function Events(): ReactNode {
  const t = useTranslations("team.audit");
  const trpc = useTRPC();
  const [{ subject, actor }, setFilter] = useState<{ subject?: AuditSubject; actor?: Person }>({});
  const isFiltered = Boolean(subject || actor);
  const query = useInfiniteQuery(
    trpc.team.auditLog.infiniteQueryOptions(
      { subject, actorId: actor?.id },
      { ...PAGED, refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
  const events = itemsOf(query.data);
  const chooseActor = (actor: Person): void => setFilter({ subject, actor });

  return (
    <SettingsSection title={t("title")} description={t("description")}>
      <div className="flex flex-wrap gap-2">
        <OptionSelect
          aria-label={t("filters.subject")}
          className="w-40"
          value={subject}
          options={[undefined, ...AUDIT_SUBJECTS].map((id) => ({
            id,
            name: t(id ? `subjects.${id}` : "filters.everything"),
          }))}
          onChange={(chosen) => setFilter({ actor, subject: chosen })}
        />
        <MemberPicker
          label={t("filters.actor")}
          placeholder={t("filters.anyone")}
          value={actor ?? null}
          onChange={chooseActor}
          className="w-40"
        />
        {isFiltered && (
          <Button variant="ghost" onClick={() => setFilter({})}>
            {t("filters.clear")}
          </Button>
        )}
      </div>
      <div className="rounded-lg border">
        {!query.data && <QueryFallback query={query} />}
        {query.data && events.length === 0 && (
          <p className="px-4 py-10 text-center text-muted-foreground">{t(isFiltered ? "noMatch" : "none")}</p>
        )}
        <ol aria-label={t("title")} className="divide-y">
          {events.map((event) => (
            <AuditEvent key={event.id} event={event} onChooseActor={chooseActor} />
          ))}
        </ol>
        <LoadMore query={query} label={t("more")} />
      </div>
    </SettingsSection>
  );
}
