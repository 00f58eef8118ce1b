"use client";

import { useQuery } from "@tanstack/react-query";
import { DatabaseIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/form/use-edit-form";
import { type DatabaseView, saveDatabaseSchema } from "@/features/integrations/schema";
import { toFormValues } from "@/lib/form-values";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryField, EntryForm } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";

function DatabaseDialog(props: EntryDialogProps<DatabaseView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveDatabase } = useTRPCClient().integrations;
  const draft = useEditForm(toFormValues(saveDatabaseSchema, entry));
  return (
    <EntryForm
      {...props}
      addTitle={t("databases.add")}
      draft={draft}
      schema={saveDatabaseSchema}
      save={(input) => saveDatabase.mutate({ ...input, id: entry?.id })}
    >
      <EntryField {...draft.field("name")} label={common("name")} />
      <EntryField
        {...draft.field("url")}
        label={t("databases.url")}
        hint={t("databases.urlHint")}
        placeholder={entry ? t("unchanged") : "postgres://user:password@host:5432/database"}
      />
      <EntryField
        {...draft.field("description")}
        multiline
        rows={3}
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
