"use client";

import { useQuery } from "@tanstack/react-query";
import { SearchIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/dialogs/edit-dialog";
import { ToggleGroup, ToggleGroupItem } from "@/components/ui/toggle-group";
import { SEARCH_KINDS, SEARCH_SERVICES, type SearchKind, type SearchView } from "@/features/integrations/schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryForm, ifTyped, TextField } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";

/** A workspace has one search service at most. */
const id = "search";

type Entry = SearchView & { id: string; name: string };

function SearchDialog(props: EntryDialogProps<Entry>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const { saveSearch } = useTRPCClient().integrations;
  const draft = useEditForm({ kind: entry?.kind ?? "searxng", baseUrl: entry?.baseUrl ?? "", apiKey: "" });
  const { kind } = draft.form;
  const usualUrl = SEARCH_SERVICES[kind].baseUrl;

  function choose(kind: SearchKind | ""): void {
    if (kind) draft.change(kind === entry?.kind ? draft.initial : { kind, baseUrl: "", apiKey: "" });
  }

  return (
    <EntryForm
      {...props}
      addTitle={t("search.add")}
      draft={draft}
      save={({ baseUrl, apiKey }) =>
        saveSearch.mutate({ kind, baseUrl: ifTyped(baseUrl), apiKey: ifTyped(apiKey) }).then(() => ({ id }))
      }
    >
      <ToggleGroup
        type="single"
        aria-label={t("search.service")}
        className="col-span-full"
        value={kind}
        onValueChange={choose}
      >
        {SEARCH_KINDS.map((option) => (
          <ToggleGroupItem key={option} value={option}>
            {SEARCH_SERVICES[option].name}
          </ToggleGroupItem>
        ))}
      </ToggleGroup>
      {usualUrl && (
        <TextField
          draft={draft}
          name="apiKey"
          as="password"
          label={t("search.apiKey")}
          hint={t("secrets.valueHint")}
          placeholder={kind === entry?.kind ? t("unchanged") : undefined}
        />
      )}
      <TextField
        draft={draft}
        name="baseUrl"
        label={t("search.baseUrl")}
        hint={t(usualUrl ? "search.otherUrlHint" : "search.ownUrlHint")}
        placeholder={usualUrl ?? "https://search.example.com"}
      />
    </EntryForm>
  );
}

function asEntries(search: SearchView | null): Entry[] {
  return search ? [{ ...search, id, name: SEARCH_SERVICES[search.kind].name }] : [];
}

export function WebSearch(): ReactNode {
  const query = useQuery(useTRPC().integrations.search.queryOptions(undefined, { select: asEntries }));
  const { testSearch, deleteSearch } = useTRPCClient().integrations;
  return (
    <EntryList
      kind="search"
      icon={SearchIcon}
      query={query}
      Dialog={SearchDialog}
      summary={({ kind, baseUrl }) => baseUrl ?? SEARCH_SERVICES[kind].baseUrl ?? ""}
      test={() => testSearch.mutate()}
      remove={() => deleteSearch.mutate()}
    />
  );
}
