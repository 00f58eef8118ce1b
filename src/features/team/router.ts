import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { setBudgetSchema } from "@/features/usage/schema";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { idempotent, router, userProcedure } from "@/server/trpc";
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
  createWorkspace: userProcedure
    .use(idempotent)
    .input(workspaceNameSchema)
    .mutation(({ ctx, input }) => addWorkspace(ctx.userId, input)),
  renameWorkspace: workspaceProcedure
    .input(workspaceNameSchema)
    .mutation(({ ctx, input }) => renameWorkspace(ctx.actor, input)),
  deleteWorkspace: workspaceProcedure
    .input(workspaceNameSchema)
    .mutation(({ ctx, input }) => deleteWorkspace(ctx.actor, input)),
  handOver: workspaceProcedure.input(byUserSchema).mutation(({ ctx, input }) => handOver(ctx.actor, input)),
  leave: workspaceProcedure.mutation(({ ctx }) => leaveWorkspace(ctx.actor)),
  members: workspaceProcedure.input(listMembersSchema).query(({ ctx, input }) => listMembers(ctx.actor, input)),
  changeRole: workspaceProcedure.input(changeRoleSchema).mutation(({ ctx, input }) => changeRole(ctx.actor, input)),
  removeMember: workspaceProcedure.input(byUserSchema).mutation(({ ctx, input }) => removeMember(ctx.actor, input)),
  invitations: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listInvitations(ctx.actor, input)),
  invite: creatingProcedure.input(newInvitationSchema).mutation(({ ctx, input }) => createInvitation(ctx.actor, input)),
  revokeInvitation: workspaceProcedure
    .input(byIdSchema)
    .mutation(({ ctx, input }) => revokeInvitation(ctx.actor, input)),
  auditLog: workspaceProcedure.input(listAuditSchema).query(({ ctx, input }) => listAuditEvents(ctx.actor, input)),
  setBudget: workspaceProcedure
    .input(setBudgetSchema)
    .mutation(({ ctx, input }) => setWorkspaceBudget(ctx.actor, input)),
});
