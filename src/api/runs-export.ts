import { requireActor } from "@/access/actor";
import { runFilterSchema } from "@/features/runs/schema";
import { AppError } from "@/lib/errors";
import { requestedLocale } from "@/server/accept-language";
import { errorResponse } from "./error-response";
import { runsAsCsv } from "./file-transfer";
import { currentViewer } from "./session";

export async function handleRunsExport(
  request: Request,
  { params }: { params: Promise<{ workspace: string }> },
): Promise<Response> {
  const viewer = await currentViewer();
  const locale = viewer?.locale ?? requestedLocale(request.headers);
  const filter = Object.fromEntries(new URL(request.url).searchParams);
  try {
    if (!viewer) throw new AppError("unauthenticated", "errors.signedOut");
    const actor = await requireActor(viewer.userId, (await params).workspace, locale);
    return await runsAsCsv(actor, runFilterSchema.parse(filter));
  } catch (error) {
    return errorResponse(error, locale, filter);
  }
}
