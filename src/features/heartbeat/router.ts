import { workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { changeHeartbeatSchema } from "./schema";
import { changeHeartbeat } from "./server/change";
import { getAgentWithHeartbeat } from "./server/read";

export const heartbeatRouter = router({
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getAgentWithHeartbeat(ctx.actor, input)),
  change: workspaceProcedure
    .input(changeHeartbeatSchema)
    .mutation(({ ctx, input }) => changeHeartbeat(ctx.actor, input)),
});
