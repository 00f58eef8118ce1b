import type { Caller } from "@/access/caller";
import { releaseAlertChannel } from "@/features/alerts/server/alert-settings";
import type { DeletedChannel } from "@/features/channels/schema";
import { deleteChannel } from "@/features/channels/server/delete-channel";
import { releaseChats } from "@/features/tasks/server/chat-binding";
import { changeQueue } from "@/ledger/lock";
import type { ById } from "@/lib/schemas";
import { asUuid } from "@/server/database/queries";
import { signals } from "@/server/signals";

/** Deletes any kind of channel. The tasks that run in its chats pause, and their conversations stay. */
export async function removeChannel(caller: Caller, { id }: ById): Promise<DeletedChannel> {
  const now = caller.clock();
  const removed = await changeQueue(async (tx) => {
    // First, since its chats go with it. A refusal undoes this.
    await releaseChats(tx, { channel: { id: asUuid(id), workspaceId: caller.workspaceId } }, now);
    const { use, ...channel } = await deleteChannel(tx, caller, { id });
    await releaseAlertChannel(tx, caller, channel, now);
    return { id: channel.id, ...use };
  });
  signals.emit("channels");
  return removed;
}
