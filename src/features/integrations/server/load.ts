import type { McpServer, SearchProvider, SqlConnection } from "@/generated/prisma/client";
import { shared } from "@/server/database/batches";
import { db } from "@/server/database/client";
import { openVault, type Vault } from "./secrets/vault";

type Integrations = {
  vault: Vault;
  databases: SqlConnection[];
  search: SearchProvider | null;
  mcpServers: McpServer[];
};

export const loadIntegrations = shared(async (workspaceId: string): Promise<Integrations> => {
  const all = { where: { workspaceId }, orderBy: { name: "asc" } } as const;
  const [secrets, databases, search, mcpServers] = await Promise.all([
    db().secret.findMany(all),
    db().sqlConnection.findMany(all),
    db().searchProvider.findUnique({ where: { workspaceId } }),
    db().mcpServer.findMany(all),
  ]);
  return { vault: openVault(secrets), databases, search, mcpServers };
});
