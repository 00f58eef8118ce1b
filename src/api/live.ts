import type { Membership } from "@/access/roles";
import { findViewer } from "@/features/accounts/server/sessions";
import { AppError } from "@/lib/errors";
import { requestedLocale } from "@/server/accept-language";
import { streamChanges } from "@/server/change-stream";
import { errorResponse } from "./error-response";
import { checkTabUser, currentClaim } from "./session";

/**
 * Server-sent events, one for each change in a workspace. Access is checked again before each, and losing it ends them.
 */
export async function handleLive(
  request: Request,
  { params }: { params: Promise<{ workspace: string }> },
): Promise<Response> {
  const [claim, { workspace: slug }] = await Promise.all([currentClaim(), params]);

  async function authorize(): Promise<Membership & { id: string }> {
    const viewer = claim && (await findViewer(claim));
    if (!viewer) throw new AppError("unauthenticated", "errors.signedOut");
    checkTabUser(request, viewer);
    const workspace = viewer.workspaces.find((candidate) => candidate.slug === slug);
    if (!workspace) throw new AppError("not_found", "team.errors.workspaceNotFound");
    return workspace;
  }

  try {
    const headers = {
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    };
    return new Response(changesIn((await authorize()).id, authorize).pipeThrough(new TextEncoderStream()), { headers });
  } catch (error) {
    return errorResponse(error, requestedLocale(request.headers));
  }
}

function changesIn(workspaceId: string, authorize: () => Promise<Membership>): ReadableStream<string> {
  return streamChanges(workspaceId, async (hasChanged) => {
    const { name, role } = await authorize();
    return { data: hasChanged ? JSON.stringify({ name, role }) : null };
  });
}
