import { inSlices } from "@/server/database/bulk";
import { newestFirst } from "@/server/database/queries";
import { type LockedTx, withQueue } from "./lock";

/** Goes through a workspace's tasks, or one member's, and holds the queue's lock for a slice at a time. */
export async function changeTasksInSlices(
  tasks: { workspaceId: string; ownerId?: string },
  change: (tx: LockedTx, ids: { in: string[] }) => Promise<unknown>,
): Promise<void> {
  let cursor: string | null = null;
  await inSlices((limit) =>
    withQueue(async (tx) => {
      const { items, nextCursor } = await newestFirst("createdAt", { limit, cursor }, (page) =>
        tx.task.findMany({ ...page, where: { ...page.where, ...tasks }, select: { id: true, createdAt: true } }),
      );
      await change(tx, { in: items.map(({ id }) => id) });
      cursor = nextCursor;
      return nextCursor ? limit : 0;
    }),
  );
}
