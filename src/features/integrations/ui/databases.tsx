"use client";

import { useQuery } from "@tanstack/react-query";
import { DatabaseIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/dialogs/edit-dialog";
import type { DatabaseView } from "@/features/integrations/schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryForm, ifTyped, TextField } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";

function DatabaseDialog(props: EntryDialogProps<DatabaseView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveDatabase } = useTRPCClient().integrations;
  const draft = useEditForm({ name: entry?.name ?? "", url: "", description: entry?.description ?? "" });
  return (
    <EntryForm
      {...props}
      addTitle={t("databases.add")}
      draft={draft}
      save={(form) => saveDatabase.mutate({ ...form, id: entry?.id, url: ifTyped(form.url) })}
    >
      <TextField draft={draft} name="name" label={common("name")} />
      <TextField
        draft={draft}
        name="url"
        label={t("databases.url")}
        hint={t("databases.urlHint")}
        placeholder={entry ? t("unchanged") : "postgres://user:password@host:5432/database"}
      />
      <TextField
        draft={draft}
        name="description"
        as="lines"
        label={t("databases.about")}
        hint={t("databases.aboutHint")}
      />
    </EntryForm>
  );
}

export function Databases(): ReactNode {
  const t = useTranslations("integrations");
  const query = useQuery(useTRPC().integrations.databases.queryOptions());
  const { testDatabase, deleteDatabase } = useTRPCClient().integrations;
  return (
    <EntryList
      kind="databases"
      icon={DatabaseIcon}
      query={query}
      Dialog={DatabaseDialog}
      summary={({ address }) => address ?? t("unreadable")}
      test={(id) => testDatabase.mutate({ id })}
      remove={(id) => deleteDatabase.mutate({ id })}
    />
  );
}
