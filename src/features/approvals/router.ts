import { mutation, query } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { decideSchema, newGrantsSchema, runApprovalsSchema, taskGrantsSchema } from "./schema";
import { decideApproval, listApprovals } from "./server/approvals";
import { addGrants, listGrants, revokeGrant } from "./server/grants";

export const approvalsRouter = router({
  list: query(runApprovalsSchema, listApprovals),
  decide: mutation(decideSchema, decideApproval),
  grants: query(taskGrantsSchema, listGrants),
  grant: mutation(newGrantsSchema, addGrants),
  revokeGrant: mutation(byIdSchema, revokeGrant),
});
