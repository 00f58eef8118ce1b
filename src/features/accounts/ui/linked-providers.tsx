"use client";

import { useMutation } from "@tanstack/react-query";
import { usePathname, useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/dialogs/confirm-button";
import { SettingRow, SettingRows } from "@/components/settings/setting-rows";
import { SettingsSection } from "@/components/settings/settings-section";
import { linkingPath, refusalIn } from "@/features/accounts/rules";
import type { SignInMethods } from "@/features/accounts/schema";
import { ProviderButton } from "@/features/accounts/ui/provider-buttons";
import { RefusalNotice } from "@/features/accounts/ui/refusal-notice";
import { useTRPC } from "@/lib/trpc";

export function LinkedProviders({ providers }: Pick<SignInMethods, "providers">): ReactNode {
  const t = useTranslations("accounts.providers");
  const trpc = useTRPC();
  const next = linkingPath(usePathname());
  const refusal = refusalIn(useSearchParams().get("error"));
  const unlink = useMutation(trpc.accounts.unlinkProvider.mutationOptions());

  return (
    <SettingsSection title={t("title")} description={t("description")}>
      <RefusalNotice refusal={refusal} />
      <SettingRows label={t("title")}>
        {providers.map(({ id, name, isLinked }) => (
          <SettingRow key={id} title={name} detail={t(isLinked ? "linked" : "notLinked")}>
            {isLinked ? (
              <ConfirmButton
                size="sm"
                aria-label={t("unlinkNamed", { name })}
                dialog={{
                  destructive: true,
                  title: t("confirmTitle", { name }),
                  description: t("confirmDescription", { name }),
                  confirmLabel: t("unlink"),
                }}
                onConfirm={() => unlink.mutate({ provider: id })}
              >
                {t("unlink")}
              </ConfirmButton>
            ) : (
              <ProviderButton provider={id} next={next} size="sm" aria-label={t("linkNamed", { name })}>
                {t("link")}
              </ProviderButton>
            )}
          </SettingRow>
        ))}
      </SettingRows>
    </SettingsSection>
  );
}
