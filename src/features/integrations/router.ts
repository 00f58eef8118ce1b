import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  saveDatabaseSchema,
  saveMcpServerSchema,
  saveSearchSchema,
  saveSecretSchema,
  setMcpToolsSchema,
} from "./schema";
import { deleteDatabase, listDatabases, saveDatabase, testDatabase } from "./server/databases";
import {
  deleteMcpServer,
  listMcpServerNames,
  listMcpServers,
  refreshMcpServer,
  saveMcpServer,
  setMcpTools,
} from "./server/mcp-servers";
import { deleteSearch, getSearch, saveSearch, testSearch } from "./server/search-settings";
import { deleteSecret, listSecrets, saveSecret } from "./server/secrets";

const byId = workspaceProcedure.input(byIdSchema);

export const integrationsRouter = router({
  secrets: workspaceProcedure.query(({ ctx }) => listSecrets(ctx.actor)),
  saveSecret: creatingProcedure.input(saveSecretSchema).mutation(({ ctx, input }) => saveSecret(ctx.actor, input)),
  deleteSecret: byId.mutation(({ ctx, input }) => deleteSecret(ctx.actor, input)),

  databases: workspaceProcedure.query(({ ctx }) => listDatabases(ctx.actor)),
  saveDatabase: creatingProcedure
    .input(saveDatabaseSchema)
    .mutation(({ ctx, input }) => saveDatabase(ctx.actor, input)),
  testDatabase: byId.mutation(({ ctx, input }) => testDatabase(ctx.actor, input)),
  deleteDatabase: byId.mutation(({ ctx, input }) => deleteDatabase(ctx.actor, input)),

  search: workspaceProcedure.query(({ ctx }) => getSearch(ctx.actor)),
  saveSearch: workspaceProcedure.input(saveSearchSchema).mutation(({ ctx, input }) => saveSearch(ctx.actor, input)),
  testSearch: workspaceProcedure.mutation(({ ctx }) => testSearch(ctx.actor)),
  deleteSearch: workspaceProcedure.mutation(({ ctx }) => deleteSearch(ctx.actor)),

  mcpServerNames: workspaceProcedure.query(({ ctx }) => listMcpServerNames(ctx.actor)),
  mcpServers: workspaceProcedure.query(({ ctx }) => listMcpServers(ctx.actor)),
  saveMcpServer: creatingProcedure
    .input(saveMcpServerSchema)
    .mutation(({ ctx, input }) => saveMcpServer(ctx.actor, input)),
  refreshMcpServer: byId.mutation(({ ctx, input }) => refreshMcpServer(ctx.actor, input)),
  setMcpTools: workspaceProcedure.input(setMcpToolsSchema).mutation(({ ctx, input }) => setMcpTools(ctx.actor, input)),
  deleteMcpServer: byId.mutation(({ ctx, input }) => deleteMcpServer(ctx.actor, input)),
});
