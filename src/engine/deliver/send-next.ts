import { v5 as uuidOf } from "uuid";
import type { Part } from "@/adapters/adapter";
import { partsOf } from "@/adapters/parts";
import { type AttemptOutcome, afterAttempt, ended, type Progress } from "@/features/channels/rules";
import { type OpenChannel, openChannel } from "@/features/channels/server/config";
import { findNext, hasDeferred, leaseLane } from "@/features/channels/server/lanes";
import { recordLastError } from "@/features/channels/server/last-error";
import { sendPart } from "@/features/channels/server/send";
import type { Channel, Delivery } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { metrics } from "@/server/metrics";
import { messageOf } from "./compose";

type Prepared = { open: OpenChannel; part: Part; parts: number };

/** Sends the next part that is due in a lane. Returns whether another may follow at once. */
export async function sendNext(lane: string, clock: () => Date): Promise<boolean> {
  const head = await findNext(lane, clock());
  if (!head) return false;
  if (!head.channel) return failOrphans(head, clock());
  if ([head.availableAt, head.channel.pausedUntil].some((until) => until && until > clock())) return false;

  // Before the lease, so that a crash while rendering does not look like one while sending.
  const prepared = await prepare(head, head.channel);
  const lease = await leaseLane(head, clock);
  if (!lease) return false;
  try {
    const progress =
      "code" in prepared
        ? ended("failed", head.partsSent, prepared)
        : await attempt(head, head.channel, prepared, clock);
    const paceMs = "code" in prepared ? 0 : prepared.open.adapter.gapMs(prepared.part.to);
    const gapMs = Math.max(paceMs, progress.pauseMs ?? 0);
    if (!(await lease.record(progress, clock(), gapMs))) return false;
    announceChange(head.workspaceId);
    report(head, progress);
    return gapMs === 0 && progress.faults === 0;
  } finally {
    lease.drop();
  }
}

/** For the operator. Only the reason's code, since its values may quote the message. */
function report({ id: deliveryId, runId, channelId }: Delivery, { status, reason }: Progress): void {
  const isBetweenParts = status === "pending" && !reason;
  if (isBetweenParts) return;
  const outcome = status === "pending" ? "retried" : status;
  metrics.sends.inc({ outcome });
  const fields = { deliveryId, runId, channelId, outcome, reason: reason?.code };
  log[status === "sent" ? "info" : "warn"](fields, "Delivery attempted");
}

/** The next part, or why there can be none. */
async function prepare(head: Delivery, channel: Channel): Promise<Prepared | Reason> {
  const message = await messageOf(head);
  try {
    const open = openChannel(channel);
    const parts = await partsOf(open.adapter, message);
    const content = parts[head.partsSent];
    if (content === undefined) return { code: "deliveryEmpty" };
    const id = head.partsSent === 0 ? head.id : uuidOf(String(head.partsSent), head.id);
    const to = { userId: head.toUser ?? undefined, chatId: head.toChat ?? undefined };
    return { open, part: { id, content, message, to }, parts: parts.length };
  } catch (err) {
    if (err instanceof AppError) return { code: "channelUnreadable" };
    // It would fail the same way for ever, with the rest of its lane behind it.
    log.error({ err, deliveryId: head.id }, "A message could not be rendered");
    return { code: "deliveryUnrenderable" };
  }
}

async function attempt(
  head: Delivery,
  channel: Channel,
  { open, part, parts }: Prepared,
  clock: () => Date,
): Promise<Progress> {
  const startedAt = clock();
  const outcome: AttemptOutcome = head.leaseToken ? { status: "cutOff" } : await sendPart(open, part);
  if (outcome.status !== "cutOff") await recordLastError(channel, head.id, outcome, clock());
  const { removesDuplicates } = open.adapter;
  const since = head.resentAt ?? head.createdAt;
  const lane = { removesDuplicates, hasDeferred: outcome.status !== "sent" && (await hasDeferred(head.lane)) };
  const progress = afterAttempt({ ...head, ...lane, parts, since, startedAt }, outcome, clock(), Math.random());
  if (progress.pauseMs && open.adapter.isReadByProgram) {
    const pausedUntil = new Date(+clock() + progress.pauseMs);
    await db().channel.updateMany({ where: { id: channel.id }, data: { pausedUntil } });
  }
  return progress;
}

async function failOrphans({ lane, workspaceId }: Delivery, now: Date): Promise<false> {
  await db().delivery.updateMany({
    where: { lane, status: "pending", channelId: null },
    data: { status: "failed", reason: { code: "channelGone" } satisfies Reason, availableAt: null, finishedAt: now },
  });
  announceChange(workspaceId);
  return false;
}
