"use client";

import { useQuery } from "@tanstack/react-query";
import { KeyRoundIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/dialogs/edit-dialog";
import type { SecretView } from "@/features/integrations/schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryForm, ifTyped, TextField } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";

function SecretDialog(props: EntryDialogProps<SecretView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveSecret } = useTRPCClient().integrations;
  const draft = useEditForm({ name: entry?.name ?? "", hosts: entry?.hosts.join(", ") ?? "", value: "" });
  return (
    <EntryForm
      {...props}
      addTitle={t("secrets.add")}
      draft={draft}
      save={({ name, hosts, value }) =>
        saveSecret.mutate({ id: entry?.id, name, hosts: [hosts], value: ifTyped(value) })
      }
    >
      <TextField
        draft={draft}
        name="name"
        label={common("name")}
        hint={t("secrets.nameHint")}
        placeholder="GITHUB_TOKEN"
      />
      <TextField
        draft={draft}
        name="hosts"
        label={t("secrets.hosts")}
        hint={t("secrets.hostsHint")}
        placeholder="api.github.com"
      />
      <TextField
        draft={draft}
        name="value"
        as="password"
        label={t("secrets.value")}
        hint={t("secrets.valueHint")}
        placeholder={entry ? t("unchanged") : undefined}
      />
    </EntryForm>
  );
}

export function Secrets(): ReactNode {
  const query = useQuery(useTRPC().integrations.secrets.queryOptions());
  const { deleteSecret } = useTRPCClient().integrations;
  return (
    <EntryList
      kind="secrets"
      icon={KeyRoundIcon}
      query={query}
      Dialog={SecretDialog}
      summary={({ hosts }) => hosts.join(", ")}
      remove={(id) => deleteSecret.mutate({ id })}
    />
  );
}
