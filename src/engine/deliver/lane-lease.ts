import { randomUUID } from "node:crypto";
import type { FileProgress } from "@/features/channels/file-rules";
import type { Progress } from "@/features/channels/rules";
import { inBatches } from "@/server/database/batches";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { settings } from "@/server/settings";
import { type Head, readHeads } from "./heads";
import { type Recorded, recordSends, takeLanes, type WhenLocked } from "./lane-writes";

// Sends that go side by side share their statements and commits.
const record = togetherOrAlone(recordSends);
const take = togetherOrAlone(takeLanes);
export const findNext = inBatches(readHeads);

/** A batch waits for no delivery's lock, so that one can't hold up the rest. Whoever it leaves out tries again alone. */
function togetherOrAlone<Input extends { token: string }, Output extends { token: string }>(
  write: (inputs: readonly Input[], whenLocked: WhenLocked) => Promise<Output[]>,
): (input: Input) => Promise<Output | undefined> {
  const inBatch = inBatches(async (inputs: readonly Input[]) => {
    const written = new Map((await write(inputs, "skip")).map((output) => [output.token, output]));
    return inputs.map(({ token }) => written.get(token));
  });
  return async (input) => (await inBatch(input).catch(() => undefined)) ?? (await write([input], "wait"))[0];
}

/** The right to send one part. Every write names the token, so a worker that lost it changes nothing. */
export type LaneLease = {
  /** Records how it went, and keeps the lane shut for `gapMs`. Gives nothing if it was no longer its to record. */
  record(progress: Progress & FileProgress, now: Date, gapMs: number): Promise<Recorded | undefined>;
  /** Stops renewing. If nothing was recorded, the lease then lapses as in a crash. */
  drop(): void;
};

/** Null if the lane is held or within its gap, or if the delivery or its channel has changed since it was read. */
export async function leaseLane(head: Head, clock: () => Date): Promise<LaneLease | null> {
  const { id, lane, attempts, partsSent, fileFailures, leaseToken } = head;
  const token = randomUUID();
  const leaseMs = settings().CARILLON_LEASE_SECONDS * 1000;
  const now = clock();
  // The parts of a long result that go through one after another are one attempt.
  const isNewAttempt = leaseToken === null && (partsSent === 0 || head.reason !== null);
  const until = new Date(+now + leaseMs);
  const asRead = { id, attempts, partsSent, fileFailures, leaseToken, configVersion: head.channel?.configVersion };
  if (!(await take({ ...asRead, token, isNewAttempt, now, until }))) return null;

  const renewal = setInterval(() => {
    db()
      .deliveryLane.updateMany({
        where: { lane, leaseToken: token },
        data: { availableAt: new Date(+clock() + leaseMs) },
      })
      .catch((err) => log.warn({ err }, "Could not renew a send's lease"));
  }, leaseMs / 4).unref();
  return {
    record: (progress, at, gapMs) => record({ ...progress, id, token, now: at, opensAt: new Date(+at + gapMs) }),
    drop: () => clearInterval(renewal),
  };
}
