import { z } from "zod";
import { query } from "@/access/procedure";
import { lineSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { find } from "./server/find";

export const searchRouter = router({
  find: query(z.object({ search: lineSchema }), find),
});
