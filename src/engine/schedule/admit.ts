import type { RunTrigger } from "@/features/runs/schema";
import type { Reason } from "@/i18n/reasons";
import { ownText } from "@/lib/quote";

const BUSY_RETRY_MS = [30_000, 120_000, 300_000];
const BUSY_ATTEMPTS = BUSY_RETRY_MS.length + 1;

/** A claimed run, with what stands in its way. */
export type QueuedRun = {
  id: string;
  workspaceId: string;
  taskId: string | null;
  /** Null until it starts, if it gets a conversation of its own. */
  conversationId: string | null;
  trigger: RunTrigger;
  type: "agent" | "text";
  retryCount: number;
  nextRetryAt: Date | null;
  conversationBusy: boolean;
  /** How many more runs its task may have going. Null for a chat message. */
  taskRoom: number | null;
  /** Whether its task has no room, and one of the runs that fill it is waiting for its owner. */
  awaitsApproval: boolean;
  /** How many more agent tasks its workspace may have running. */
  workspaceRoom: number;
};

/** The new state of a claimed run that can't start. */
export type Holdup = {
  id: string;
  status: "claimed" | "skipped_busy";
  reason: Reason | null;
  retryCount: number;
  nextRetryAt: Date | null;
};

type Admission = { start: QueuedRun[]; holdups: Holdup[] };

/** Decides which of the runs, given oldest first, start now. One that is in neither list stays as it is. */
export function admit(queued: QueuedRun[], now: Date): Admission {
  const admission: Admission = { start: [], holdups: [] };
  // Starts made in this batch, by the id of the conversation, task or workspace that they use up.
  const taken = new Map<string | null, number>();
  const used = (id: string | null): number => taken.get(id) ?? 0;

  for (const run of queued) {
    const needsRoom = run.type === "agent" && run.taskId !== null;
    const conversationBusy = run.conversationBusy || used(run.conversationId) > 0;
    const taskBusy = run.taskRoom !== null && used(run.taskId) >= run.taskRoom;

    if (conversationBusy || taskBusy) {
      const holdup = whenBusy(run, run.awaitsApproval ? "approval" : conversationBusy ? "conversation" : "task", now);
      if (holdup) admission.holdups.push(holdup);
    } else if (needsRoom && used(run.workspaceId) >= run.workspaceRoom) {
      // No longer busy, only late: it goes back in line and spends no retry there.
      const { id, retryCount } = run;
      if (run.nextRetryAt)
        admission.holdups.push({ id, status: "claimed", reason: null, retryCount, nextRetryAt: null });
    } else {
      admission.start.push(run);
      // A text run is over as it starts, so it is in nobody's way.
      if (run.type === "text") continue;
      for (const id of [run.conversationId, run.taskId, needsRoom ? run.workspaceId : null]) {
        if (id) taken.set(id, used(id) + 1);
      }
    }
  }
  return admission;
}

function whenBusy(run: QueuedRun, blocker: "approval" | "conversation" | "task", now: Date): Holdup | null {
  const retryIsAhead = run.nextRetryAt !== null && run.nextRetryAt > now;
  if (run.trigger === "chat" || retryIsAhead) return null;

  const { id, retryCount } = run;
  const delayMs = BUSY_RETRY_MS[retryCount];
  if (delayMs === undefined) {
    const reason: Reason = { code: "busySkipped", values: { blocker: ownText(blocker), attempts: BUSY_ATTEMPTS } };
    return { id, status: "skipped_busy", reason, retryCount, nextRetryAt: null };
  }
  const reason: Reason = {
    code: "busy",
    values: { blocker: ownText(blocker), attempt: retryCount + 2, attempts: BUSY_ATTEMPTS },
  };
  return { id, status: "claimed", reason, retryCount: retryCount + 1, nextRetryAt: new Date(+now + delayMs) };
}
