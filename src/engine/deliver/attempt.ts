import type { OutgoingFile } from "@/adapters/adapter";
import {
  afterFile,
  type FileFailures,
  type FileProgress,
  mayBeDueToFiles,
  withFailure,
  withFileVerdict,
} from "@/features/channels/file-rules";
import { type AttemptOutcome, afterAttempt, type Progress } from "@/features/channels/rules";
import type { OpenChannel } from "@/features/channels/server/config";
import { hasDeferred } from "@/features/channels/server/lanes";
import { recordLastError } from "@/features/channels/server/last-error";
import { sendPart } from "@/features/channels/server/send";
import { db } from "@/server/database/client";
import type { Head, HeadChannel } from "./heads";
import type { NextPart } from "./next-part";

/** `files` are those that `next` carries. */
export type Loaded = { channel: HeadChannel; open: OpenChannel; next: NextPart; files: OutgoingFile[] };

export function fileProgressOf({ filesSent, fileFailures }: Head): FileProgress {
  return { filesSent, fileFailures: fileFailures as FileFailures | null };
}

/** Sends one part, and says where that leaves the delivery. */
export async function attempt(head: Head, loaded: Loaded, clock: () => Date): Promise<Progress & FileProgress> {
  const { channel, open, next } = loaded;
  const startedAt = clock();
  const { outcome, fileFailures } = await send(head, loaded);
  if (outcome.status !== "cutOff") await recordLastError(channel, head.id, outcome, clock());
  const state = {
    ...head,
    fileFailures,
    parts: head.partsSent + (next.isLast ? 1 : 2),
    since: head.resentAt ?? head.createdAt,
    startedAt,
    removesDuplicates: open.adapter.removesDuplicates,
    hasDeferred: outcome.status !== "sent" && (await hasDeferred(head.lane)),
  };
  const progress =
    next.kind === "file"
      ? afterFile(state, next.indexes[0] as number, outcome, clock(), Math.random())
      : { ...afterAttempt(state, outcome, clock(), Math.random()), filesSent: head.filesSent, fileFailures };
  if (progress.pauseMs && open.adapter.isReadByProgram) {
    const pausedUntil = new Date(+clock() + progress.pauseMs);
    await db().channel.updateMany({ where: { id: channel.id }, data: { pausedUntil } });
  }
  return { ...withFileVerdict(progress), receipt: outcome.status === "sent" ? outcome.receipt : undefined };
}

type Sent = { outcome: AttemptOutcome; fileFailures: FileFailures | null };

async function send(head: Head, { open, next, files }: Loaded): Promise<Sent> {
  const { fileFailures } = fileProgressOf(head);
  if (head.leaseToken) return { outcome: { status: "cutOff" }, fileFailures };
  if (next.kind === "file")
    return { outcome: await sendPart(open, { ...next.part, file: files[0] as OutgoingFile }), fileFailures };

  const outcome = await sendPart(open, { ...next.part, files });
  if (next.kind === "notice" && fileFailures && outcome.status === "sent")
    return { outcome, fileFailures: { ...fileFailures, noticePartsSent: fileFailures.noticePartsSent + 1 } };

  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  const { removesDuplicates } = open.adapter;
  if (
    next.kind !== "text" ||
    !next.fallback ||
    !mayBeDueToFiles(outcome, { bytes, faults: head.faults, removesDuplicates })
  )
    return { outcome, fileFailures };
  // If this fails too, the files were not the cause, and the next attempt has them again.
  const bare = await sendPart(open, next.fallback);
  if (bare.status !== "sent") return { outcome: bare, fileFailures };
  return { outcome: bare, fileFailures: withFailure(null, next.indexes, "refused", outcome) };
}
