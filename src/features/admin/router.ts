import { signedIn } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { listWorkspacesSchema } from "./schema";
import { deleteAccount, listOwnedWorkspaces } from "./server/delete-account";
import { disableAccount, enableAccount } from "./server/disable-account";
import { listWorkspaces } from "./server/workspace-use";

/** The rest of the instance's router needs the engine, which no feature may import. */
export const instanceProcedures = {
  workspaces: signedIn.query(listWorkspacesSchema, listWorkspaces),
  ownedWorkspaces: signedIn.query(byIdSchema, listOwnedWorkspaces),
  disableAccount: signedIn.mutation(byIdSchema, disableAccount),
  enableAccount: signedIn.mutation(byIdSchema, enableAccount),
  deleteAccount: signedIn.mutation(byIdSchema, deleteAccount),
};
