import { removeHiddenConversations } from "@/features/conversations/server/delete-conversation";
import { removeUnusedParts } from "@/features/sandbox/server/parts";
import { removeDeletedWorkspaces } from "@/features/team/server/delete-workspace";
import { clearAwayMembers } from "@/features/team/server/member-work";
import { startWakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";

const EVERY_MS = 60_000;

/** Removes what is hidden and not yet gone, such as what a server that was killed left half done. */
export async function finishRemovals(now: Date): Promise<void> {
  for (const remove of [clearAwayMembers, removeDeletedWorkspaces, removeHiddenConversations, removeUnusedParts])
    await remove(now).catch((err) => log.error({ err }, "A removal broke off. It will be taken up again"));
}

/** A loop of its own, since a removal may take minutes. Stopping doesn't wait for one. */
export function startRemovals(): { stop(): Promise<void> } {
  const loop = startWakeLoop(() => finishRemovals(new Date()).then(() => new Date(Date.now() + EVERY_MS)));
  return { stop: async () => void loop.stop() };
}
