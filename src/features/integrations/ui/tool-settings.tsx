"use client";

import { LockIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/empty-state";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { Databases } from "./databases";
import { McpServers } from "./mcp-servers";
import { Secrets } from "./secrets";
import { WebSearch } from "./web-search";

export function ToolSettings(): ReactNode {
  const t = useTranslations("integrations");
  if (!useWorkspace().may("agents:manage")) return <EmptyState icon={LockIcon} title={t("adminsOnly")} />;
  return (
    <>
      <Secrets />
      <Databases />
      <WebSearch />
      <McpServers />
    </>
  );
}
