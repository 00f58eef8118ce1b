import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  saveDatabaseSchema,
  saveMcpServerSchema,
  saveSearchSchema,
  saveSecretSchema,
  setMcpToolsSchema,
} from "./schema";
import {
  deleteMcpServer,
  listMcpServerNames,
  listMcpServers,
  refreshMcpServer,
  saveMcpServer,
  setMcpTools,
} from "./server/mcp/servers";
import { deleteSearch, getSearch, saveSearch, testSearch } from "./server/search/settings";
import { deleteSecret, listSecrets, saveSecret } from "./server/secrets/secrets";
import { deleteDatabase, listDatabases, saveDatabase, testDatabase } from "./server/sql/databases";

export const integrationsRouter = router({
  secrets: query(listSecrets),
  saveSecret: idempotentMutation(saveSecretSchema, saveSecret),
  deleteSecret: mutation(byIdSchema, deleteSecret),

  databases: query(listDatabases),
  saveDatabase: idempotentMutation(saveDatabaseSchema, saveDatabase),
  testDatabase: mutation(byIdSchema, testDatabase),
  deleteDatabase: mutation(byIdSchema, deleteDatabase),

  search: query(getSearch),
  saveSearch: mutation(saveSearchSchema, saveSearch),
  testSearch: mutation(testSearch),
  deleteSearch: mutation(deleteSearch),

  mcpServerNames: query(listMcpServerNames),
  mcpServers: query(listMcpServers),
  saveMcpServer: idempotentMutation(saveMcpServerSchema, saveMcpServer),
  refreshMcpServer: mutation(byIdSchema, refreshMcpServer),
  setMcpTools: mutation(setMcpToolsSchema, setMcpTools),
  deleteMcpServer: mutation(byIdSchema, deleteMcpServer),
});
