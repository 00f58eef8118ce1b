import { requireActor } from "@/access/actor";
import { runFilterSchema } from "@/features/runs/schema";
import { runsAsCsv } from "./file-transfer";
import { type Handler, queryOf } from "./http";
import { signedInHandler } from "./session";

export const handleRunsExport: Handler<{ workspace: string }> = signedInHandler(
  async (request, { workspace }, { userId, locale }) =>
    runsAsCsv(await requireActor(userId, workspace, locale), runFilterSchema.parse(queryOf(request))),
);
