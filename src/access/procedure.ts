import { announceChange } from "@/server/changes";
import { idempotent, userProcedure } from "@/server/trpc";
import { requireActor } from "./actor";

export const workspaceProcedure = userProcedure.use(async ({ ctx, type, next }) => {
  const actor = await requireActor(ctx.userId, ctx.workspaceSlug ?? "", ctx.locale);
  const result = await next({ ctx: { actor } });
  if (type === "mutation" && result.ok) announceChange(actor.workspaceId);
  return result;
});

/** For a mutation that would make or send a second thing if it ran twice. */
export const creatingProcedure = workspaceProcedure.use((call) => idempotent(call, call.ctx.actor.workspaceId));
