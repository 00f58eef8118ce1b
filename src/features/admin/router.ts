import { byIdSchema } from "@/lib/schemas";
import { userProcedure } from "@/server/trpc";
import { listWorkspacesSchema } from "./schema";
import { deleteAccount, listOwnedWorkspaces } from "./server/delete-account";
import { disableAccount, enableAccount } from "./server/disable-account";
import { listWorkspaces } from "./server/workspace-use";

const onAccount = userProcedure.input(byIdSchema);

/** The rest of the instance's router needs the engine, which no feature may import. */
export const instanceProcedures = {
  workspaces: userProcedure.input(listWorkspacesSchema).query(({ ctx, input }) => listWorkspaces(ctx.userId, input)),
  ownedWorkspaces: onAccount.query(({ ctx, input }) => listOwnedWorkspaces(ctx.userId, input)),
  disableAccount: onAccount.mutation(({ ctx, input }) => disableAccount(ctx.userId, input)),
  enableAccount: onAccount.mutation(({ ctx, input }) => enableAccount(ctx.userId, input)),
  deleteAccount: onAccount.mutation(({ ctx, input }) => deleteAccount(ctx.userId, input)),
};
