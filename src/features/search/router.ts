import { z } from "zod";
import { workspaceProcedure } from "@/access/procedure";
import { lineSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { find } from "./server/find";

export const paletteRouter = router({
  find: workspaceProcedure
    .input(z.object({ search: lineSchema }))
    .query(({ ctx, input }) => find(ctx.actor, input.search)),
});
