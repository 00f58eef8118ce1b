"use client";

import {
  BookOpenIcon,
  BotIcon,
  CalendarClockIcon,
  HashIcon,
  KeyRoundIcon,
  LinkIcon,
  LockKeyholeIcon,
  type LucideIcon,
  SendIcon,
  SettingsIcon,
  Share2Icon,
  SparklesIcon,
  UserIcon,
  WrenchIcon,
} from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { DateTime } from "@/components/time";
import type { SettingName } from "@/features/tasks/settings";
import type { AuditSubject } from "@/features/team/options";
import type { AuditEventView } from "@/features/team/schema";
import type { Person } from "@/features/team/ui/member-picker";

const ICONS: Record<AuditSubject, LucideIcon> = {
  task: CalendarClockIcon,
  topic: HashIcon,
  share: Share2Icon,
  member: UserIcon,
  invitation: LinkIcon,
  key: KeyRoundIcon,
  workspace: SettingsIcon,
  agent: BotIcon,
  model: SparklesIcon,
  skill: BookOpenIcon,
  secret: LockKeyholeIcon,
  integration: WrenchIcon,
  channel: SendIcon,
};

type AuditEventProps = { event: AuditEventView; onChooseActor: (actor: Person) => void };

export function AuditEvent({ event, onChooseActor }: AuditEventProps): ReactNode {
  const t = useTranslations("team.audit");
  const settings = useTranslations("tasks.settings");
  const format = useFormatter();
  const { action, actor, subject, details } = event;
  const { from = "", to = "", role = "", period = "days", fields = [] } = details;
  const kind = action.split(".")[0] as AuditSubject;
  const Icon = ICONS[kind];

  function inWords(field: string): string {
    const key = `${field as SettingName}.name` as const;
    return settings.has(key) ? settings(key) : field;
  }

  return (
    <li className="flex gap-3 px-4 py-2.5">
      <Icon className="mt-0.75 size-3.5 shrink-0 text-muted-foreground" />
      <div className="flex min-w-0 flex-1 gap-x-4 text-muted-foreground max-sm:flex-col">
        <div className="wrap-anywhere min-w-0 flex-1">
          <p>
            {/* The only way to filter by someone who has since left. */}
            <button
              type="button"
              title={t("filters.byActor", { name: actor.name })}
              className="rounded-xs text-left font-medium text-foreground underline-offset-4 hover:underline"
              onClick={() => onChooseActor(actor)}
            >
              {actor.name}
            </button>{" "}
            {t.rich(`actions.${action}`, {
              from,
              to,
              role,
              period,
              subject: () =>
                kind === "topic" && !subject.name ? (
                  t("hiddenTopic")
                ) : kind === "share" && !subject.name ? (
                  t("aConversation")
                ) : (
                  <bdi className="font-medium text-foreground">{subject.name}</bdi>
                ),
            })}
          </p>
          {fields.length > 0 && <p className="text-xs">{t("changed", { fields: format.list(fields.map(inWords)) })}</p>}
          {kind === "invitation" && subject.name && <p className="text-xs">{t("note", { note: subject.name })}</p>}
        </div>
        <DateTime value={event.createdAt} className="shrink-0 text-xs tabular-nums leading-5" />
      </div>
    </li>
  );
}
