import { z } from "zod";
import { query } from "@/access/procedure";
import { lineSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { searchWorkspace } from "./server/search";

export const searchRouter = router({
  find: query(z.object({ search: lineSchema }), searchWorkspace),
});
