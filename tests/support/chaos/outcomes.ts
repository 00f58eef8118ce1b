// How the fires ended, and whether enough of them succeeded.
import type { Row } from "./check";
import type { Outside } from "./outside";
import { pathOf } from "./scripts";

export type Tally = Record<string, number>;
/** What the harness did that leaves a fire no way to succeed. A kill, a freeze or a full disk is no such thing. */
export type Cause = { outside: Pick<Outside, "doomed">; pausedTaskIds: Set<string>; hasClockMoved: boolean };

export function tally(names: string[]) {
  const counts: Tally = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

export const sumOf = (counts: Tally) => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** The run's own reason is not enough: the harness must know that it did that to this fire. */
function wasStoppedOnPurpose({ taskId, taskName, scheduledFor, reason }: Row, cause: Cause): boolean {
  switch (reason?.code) {
    case "modelBadKey":
    case "modelUnavailable":
      return cause.outside.doomed.has(pathOf(taskName, scheduledFor));
    case "taskPaused":
    case "missedPaused":
      return cause.pausedTaskIds.has(taskId);
    case "missedOffline":
    case "missedGrace":
      return cause.hasClockMoved;
    default:
      return false;
  }
}

export function countOutcomes(runs: Row[], cause: Cause) {
  const others = runs.filter(({ status }) => status !== "succeeded");
  const byReason = (isOnPurpose: boolean) =>
    tally(
      others
        .filter((run) => wasStoppedOnPurpose(run, cause) === isOnPurpose)
        .map(({ status, reason }) => `${status} ${reason?.code}`),
    );
  return { succeeded: { runs: runs.length - others.length }, stoppedOnPurpose: byReason(true), lost: byReason(false) };
}

/** In percent, of the fires that were due: so one with no record counts against it. */
export function successOf({ fires, succeeded, stoppedOnPurpose }: Record<string, Tally>) {
  const [all, good] = [sumOf(fires), sumOf(succeeded)];
  return { ofAll: (100 * good) / all, ofTheRest: (100 * good) / (all - sumOf(stoppedOnPurpose)) };
}
