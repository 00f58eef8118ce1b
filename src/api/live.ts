import type { Membership } from "@/access/roles";
import { findViewer } from "@/features/accounts/server/sessions";
import { AppError } from "@/lib/errors";
import { streamChanges } from "@/server/change-stream";
import { eventStream, type Handler, handler } from "./http";
import { checkTabUser, currentClaim } from "./session";

/**
 * Server-sent events, one for each change in a workspace. Access is checked again before each, and losing it ends them.
 */
export const handleLive: Handler<{ workspace: string }> = handler(async (request, { workspace: slug }) => {
  const claim = await currentClaim();

  async function authorize(): Promise<Membership & { id: string }> {
    const viewer = claim && (await findViewer(claim));
    if (!viewer) throw new AppError("unauthenticated", "errors.signedOut");
    checkTabUser(request, viewer);
    const workspace = viewer.workspaces.find((candidate) => candidate.slug === slug);
    if (!workspace) throw new AppError("not_found", "team.errors.workspaceNotFound");
    return workspace;
  }

  const changes = streamChanges((await authorize()).id, async (hasChanged) => {
    const { name, role } = await authorize();
    return { data: hasChanged ? JSON.stringify({ name, role }) : null };
  });
  return eventStream(changes);
});
