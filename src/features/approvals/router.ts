import { workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { decideSchema, newGrantsSchema, runApprovalsSchema, taskGrantsSchema } from "./schema";
import { decideApproval, listApprovals } from "./server/approvals";
import { addGrants, listGrants, revokeGrant } from "./server/grants";

export const approvalsRouter = router({
  list: workspaceProcedure.input(runApprovalsSchema).query(({ ctx, input }) => listApprovals(ctx.actor, input)),
  decide: workspaceProcedure.input(decideSchema).mutation(({ ctx, input }) => decideApproval(ctx.actor, input)),
  grants: workspaceProcedure.input(taskGrantsSchema).query(({ ctx, input }) => listGrants(ctx.actor, input)),
  grant: workspaceProcedure.input(newGrantsSchema).mutation(({ ctx, input }) => addGrants(ctx.actor, input)),
  revokeGrant: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => revokeGrant(ctx.actor, input)),
});
