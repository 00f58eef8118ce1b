"use client";

import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { ConfirmButton } from "@/components/dialogs/confirm-button";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { SettingRow } from "@/components/settings/setting-rows";
import { SettingsSection } from "@/components/settings/settings-section";
import { useDateTime } from "@/components/time";
import { Badge } from "@/components/ui/badge";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { InvitationView } from "@/features/team/schema";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";

export function Invitations(): ReactNode {
  const t = useTranslations("team.invitations");
  const trpc = useTRPC();
  const manages = useWorkspace().may("members:manage");
  const query = useInfiniteQuery(
    trpc.team.invitations.infiniteQueryOptions({ limit: 20 }, { ...PAGED, refetchInterval: POLL_MS, enabled: manages }),
  );
  const invitations = itemsOf(query.data);
  if (!manages) return null;

  return (
    <SettingsSection title={t("title")} description={t("description")}>
      <div className="rounded-lg border">
        {!query.data && <QueryFallback query={query} />}
        {query.data && invitations.length === 0 && (
          <p className="px-4 py-6 text-center text-muted-foreground">{t("none")}</p>
        )}
        <ul aria-label={t("title")} className="divide-y">
          {invitations.map((invitation) => (
            <InvitationRow key={invitation.id} invitation={invitation} />
          ))}
        </ul>
        <LoadMore query={query} label={t("more")} />
      </div>
    </SettingsSection>
  );
}

function InvitationRow({ invitation }: { invitation: InvitationView }): ReactNode {
  const t = useTranslations("team");
  const trpc = useTRPC();
  const dateTime = useDateTime();
  const title = invitation.note ?? t("invitations.link");
  const { id, role, usesLeft, expiresAt, creatorName } = invitation;
  const revoke = useMutation(
    trpc.team.revokeInvitation.mutationOptions({ onSuccess: () => toast.success(t("invitations.revoked")) }),
  );

  return (
    <SettingRow
      title={title}
      badge={<Badge>{t(`roles.${role}`)}</Badge>}
      detail={t("invitations.terms", { uses: usesLeft, expiry: dateTime(expiresAt), name: creatorName })}
    >
      <ConfirmButton
        variant="ghost"
        size="sm"
        aria-label={t("invitations.revokeNamed", { name: title })}
        dialog={{
          destructive: true,
          title: t("invitations.revokeTitle"),
          description: t("invitations.revokeConfirm"),
          confirmLabel: t("invitations.revoke"),
        }}
        onConfirm={() => revoke.mutate({ id })}
      >
        {t("invitations.revoke")}
      </ConfirmButton>
    </SettingRow>
  );
}
