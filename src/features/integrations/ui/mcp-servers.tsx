"use client";

import { useQuery } from "@tanstack/react-query";
import { PlugIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEditForm } from "@/components/form/use-edit-form";
import { type McpServerView, saveMcpServerSchema } from "@/features/integrations/schema";
import { toFormValues } from "@/lib/form-values";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { EntryField, EntryForm } from "./entry-form";
import { type EntryDialogProps, EntryList } from "./entry-list";
import { McpToolList } from "./mcp-tool-list";

function McpServerDialog(props: EntryDialogProps<McpServerView>): ReactNode {
  const { entry } = props;
  const t = useTranslations("integrations");
  const common = useTranslations("common");
  const { saveMcpServer } = useTRPCClient().integrations;
  const draft = useEditForm(toFormValues(saveMcpServerSchema, entry));
  return (
    <EntryForm
      {...props}
      addTitle={t("mcp.add")}
      draft={draft}
      schema={saveMcpServerSchema}
      save={(input) => saveMcpServer.mutate({ ...input, id: entry?.id })}
    >
      <EntryField {...draft.field("name")} label={common("name")} />
      <EntryField
        {...draft.field("url")}
        label={t("mcp.url")}
        hint={entry ? t("mcp.newUrlHint") : undefined}
        placeholder={entry ? t("unchanged") : "https://example.com/mcp"}
      />
      <EntryField
        {...draft.field("headers")}
        multiline
        rows={3}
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
