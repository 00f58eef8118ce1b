"use client";

import { useQuery } from "@tanstack/react-query";
import { PlugIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/dialogs/edit-dialog";
import type { McpServerView } from "@/features/integrations/schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryForm, ifTyped, TextField } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";
import { McpToolList } from "./mcp-tool-list";

function McpServerDialog(props: EntryDialogProps<McpServerView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveMcpServer } = useTRPCClient().integrations;
  const draft = useEditForm({ name: entry?.name ?? "", url: "", headers: "" });
  return (
    <EntryForm
      {...props}
      addTitle={t("mcp.add")}
      draft={draft}
      save={({ name, url, headers }) =>
        saveMcpServer.mutate({ id: entry?.id, name, url: ifTyped(url), headers: ifTyped(headers) })
      }
    >
      <TextField draft={draft} name="name" label={common("name")} />
      <TextField
        draft={draft}
        name="url"
        label={t("mcp.url")}
        hint={entry ? t("mcp.newUrlHint") : undefined}
        placeholder={entry ? t("unchanged") : "https://example.com/mcp"}
      />
      <TextField
        draft={draft}
        name="headers"
        as="lines"
        label={t("mcp.headers")}
        hint={t("mcp.headersHint")}
        placeholder={entry && !draft.form.url ? t("unchanged") : "Authorization: Bearer …"}
      />
    </EntryForm>
  );
}

export function McpServers(): ReactNode {
  const t = useTranslations("integrations");
  const query = useQuery(useTRPC().integrations.mcpServers.queryOptions());
  const { refreshMcpServer, deleteMcpServer } = useTRPCClient().integrations;
  return (
    <EntryList
      kind="mcp"
      icon={PlugIcon}
      query={query}
      Dialog={McpServerDialog}
      summary={({ address }) => address ?? t("unreadable")}
      details={(server) => server.tools.length > 0 && <McpToolList server={server} />}
      test={(id) => refreshMcpServer.mutate({ id })}
      remove={(id) => deleteMcpServer.mutate({ id })}
    />
  );
}
