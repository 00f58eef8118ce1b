import { idempotentMutation, mutation, query, signedIn } from "@/access/procedure";
import { setBudgetSchema } from "@/features/usage/schema";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  byUserSchema,
  changeRoleSchema,
  listAuditSchema,
  listMembersSchema,
  newInvitationSchema,
  workspaceNameSchema,
} from "./schema";
import { listAuditEvents } from "./server/audit-log";
import { setWorkspaceBudget } from "./server/budget";
import { deleteWorkspace } from "./server/delete-workspace";
import { createInvitation, listInvitations, revokeInvitation } from "./server/invitations";
import { listMembers } from "./server/list-members";
import { changeRole, handOver, leaveWorkspace, removeMember } from "./server/members";
import { addWorkspace, renameWorkspace } from "./server/workspaces";

export const teamRouter = router({
  createWorkspace: signedIn.idempotentMutation(workspaceNameSchema, addWorkspace),
  renameWorkspace: mutation(workspaceNameSchema, renameWorkspace),
  deleteWorkspace: mutation(workspaceNameSchema, deleteWorkspace),
  handOver: mutation(byUserSchema, handOver),
  leave: mutation(leaveWorkspace),
  members: query(listMembersSchema, listMembers),
  changeRole: mutation(changeRoleSchema, changeRole),
  removeMember: mutation(byUserSchema, removeMember),
  invitations: query(pageSchema, listInvitations),
  invite: idempotentMutation(newInvitationSchema, createInvitation),
  revokeInvitation: mutation(byIdSchema, revokeInvitation),
  auditLog: query(listAuditSchema, listAuditEvents),
  setBudget: mutation(setBudgetSchema, setWorkspaceBudget),
});
