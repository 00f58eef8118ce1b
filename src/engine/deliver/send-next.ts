import { LARGE_BYTES } from "@/features/channels/file-rules";
import { ended, type Progress } from "@/features/channels/rules";
import { openChannel } from "@/features/channels/server/config";
import type { Reason } from "@/i18n/reasons";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { metrics } from "@/server/metrics";
import { attempt, fileProgressOf, type Loaded } from "./attempt";
import { messageOf } from "./compose";
import type { Head, HeadChannel } from "./heads";
import { findNext, type LaneLease, leaseLane } from "./lane-lease";
import { nextPart } from "./next-part";
import { queueLargeSend, queueSend, untilLull } from "./room";
import { type CarriedFiles, carriedFiles, filesOf } from "./run-files";

type Prepared = Omit<Loaded, "files"> & CarriedFiles;

/** Sends the next part that is due in a lane. Returns whether another may follow at once. */
export async function sendNext(lane: string, clock: () => Date): Promise<boolean> {
  const head = await findNext({ lane, now: clock() });
  if (!head) return false;
  if (!head.channel) return failOrphans(head, clock());
  if ([head.availableAt, head.pausedUntil].some((until) => until && until > clock())) return false;

  // Before the lease, so that a crash while rendering or reading does not look like one while sending.
  const prepared = await prepare(head, head.channel);
  if ("code" in prepared) return sendUnderLease(head, prepared, clock);
  const send = async (): Promise<boolean> =>
    sendUnderLease(head, { ...prepared, files: await prepared.readFiles() }, clock);
  return prepared.bytes < LARGE_BYTES ? send() : queueLargeSend(head.channel.id, send);
}

async function sendUnderLease(head: Head, loaded: Loaded | Reason, clock: () => Date): Promise<boolean> {
  let lease = null as LaneLease | null;
  try {
    // The lease is taken only once there is room, so that a cancel or a pause counts up to the last moment.
    const progress = await queueSend(head.channelId ?? "", async () => {
      lease = await leaseLane(head, clock);
      if (!lease) return null;
      if ("code" in loaded) return { ...ended("failed", head.partsSent, loaded), ...fileProgressOf(head) };
      return attempt(head, loaded, clock);
    });
    if (!progress) return false;
    const paceMs = "code" in loaded ? 0 : loaded.open.adapter.gapMs(loaded.next.part.to);
    const gapMs = Math.max(paceMs, progress.pauseMs ?? 0);
    // Only a program drops what a crash before the record would repeat.
    if ("open" in loaded && loaded.open.adapter.isReadByProgram) await untilLull(loaded.channel.id);
    const recorded = await lease?.record(progress, clock(), gapMs);
    if (!recorded?.counts) return false;
    announceChange(head.workspaceId);
    report(head, progress);
    return recorded.hasMore && gapMs === 0 && progress.faults === 0;
  } finally {
    lease?.drop();
  }
}

/** For the operator. Only the reason's code, since its values may quote the message. */
function report({ id: deliveryId, runId, channelId }: Head, { status, reason }: Progress): void {
  const isBetweenParts = status === "pending" && !reason;
  if (isBetweenParts) return;
  const outcome = status === "pending" ? "retried" : status;
  metrics.sends.inc({ outcome });
  const fields = { deliveryId, runId, channelId, outcome, reason: reason?.code };
  log[status === "sent" ? "info" : "warn"](fields, "Delivery attempted");
}

/** The next part, or why there can be none. */
async function prepare(head: Head, channel: HeadChannel): Promise<Prepared | Reason> {
  const message = await messageOf(head);
  const files = head.linksFiles ? await filesOf(message) : null;
  try {
    const open = openChannel(channel);
    const next = await nextPart(head, open.adapter, message, files);
    return next ? { channel, open, next, ...carriedFiles(files, next.indexes) } : { code: "deliveryEmpty" };
  } catch (err) {
    if (err instanceof AppError) return { code: "channelUnreadable" };
    // It would fail the same way for ever, with the rest of its lane behind it.
    log.error({ err, deliveryId: head.id }, "A message could not be rendered");
    return { code: "deliveryUnrenderable" };
  }
}

async function failOrphans({ lane, workspaceId }: Head, now: Date): Promise<false> {
  await db().delivery.updateMany({
    where: { lane, status: "pending", channelId: null },
    data: { status: "failed", reason: { code: "channelGone" } satisfies Reason, availableAt: null, finishedAt: now },
  });
  announceChange(workspaceId);
  return false;
}
