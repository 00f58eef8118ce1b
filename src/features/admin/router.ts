import { signedIn } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { allowWorkspacesSchema, listUsersSchema, listWorkspacesSchema } from "./schema";
import { deleteAccount, listOwnedWorkspaces } from "./server/delete-account";
import { disableAccount, enableAccount } from "./server/disable-account";
import { allowWorkspaces, createResetLink, listUsers } from "./server/users";
import { listWorkspaces } from "./server/workspace-use";

/** The admin's status page needs the engine, which no feature may import. */
export const adminProcedures = {
  users: signedIn.query(listUsersSchema, listUsers),
  createResetLink: signedIn.idempotentMutation(byIdSchema, createResetLink),
  allowWorkspaces: signedIn.mutation(allowWorkspacesSchema, allowWorkspaces),
  workspaces: signedIn.query(listWorkspacesSchema, listWorkspaces),
  ownedWorkspaces: signedIn.query(byIdSchema, listOwnedWorkspaces),
  disableAccount: signedIn.mutation(byIdSchema, disableAccount),
  enableAccount: signedIn.mutation(byIdSchema, enableAccount),
  deleteAccount: signedIn.mutation(byIdSchema, deleteAccount),
};
