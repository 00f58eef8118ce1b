import { mutation, query } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { changeHeartbeatSchema } from "./schema";
import { changeHeartbeat } from "./server/change";
import { getAgentWithHeartbeat } from "./server/read";

export const heartbeatRouter = router({
  get: query(byIdSchema, getAgentWithHeartbeat),
  change: mutation(changeHeartbeatSchema, changeHeartbeat),
});
