"use client";

import { useQuery } from "@tanstack/react-query";
import { KeyRoundIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/form/use-edit-form";
import { type SecretView, saveSecretSchema } from "@/features/integrations/schema";
import { toFormValues } from "@/lib/form-values";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryField, EntryForm } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";

function SecretDialog(props: EntryDialogProps<SecretView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveSecret } = useTRPCClient().integrations;
  const draft = useEditForm(toFormValues(saveSecretSchema, entry));
  // The server splits the text into hosts.
  const hosts = draft.field("hosts");
  return (
    <EntryForm
      {...props}
      addTitle={t("secrets.add")}
      draft={draft}
      schema={saveSecretSchema}
      save={(input) => saveSecret.mutate({ ...input, id: entry?.id })}
    >
      <EntryField
        {...draft.field("name")}
        label={common("name")}
        hint={t("secrets.nameHint")}
        placeholder="GITHUB_TOKEN"
      />
      <EntryField
        error={hosts.error}
        value={hosts.value.join(", ")}
        onChange={(text) => hosts.onChange([text])}
        label={t("secrets.hosts")}
        hint={t("secrets.hostsHint")}
        placeholder="api.github.com"
      />
      <EntryField
        {...draft.field("value")}
        type="password"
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
