// Text tasks that follow the others, and what must hold of them.
import type { Caller } from "@/access/caller";
import { createTask } from "@/features/tasks/server/create";
import type { Run } from "@/generated/prisma/client";
import { type After, FOLLOW_ON } from "@/lib/chains";
import { groupBy } from "@/lib/group-by";
import { type Dice, pick } from "./dice";

const FOLLOWED_SHARE = 0.3;
const JOINED_SHARE = 0.3;

export type Follower = { id: string; name: string; after: After };
type Root = { id: string; name: string };

/** Single links two deep, diamonds, and joins of two one-offs. So every join's runs pair off in one way only. */
export async function planChains(owner: Caller, oneOffs: Root[], repeating: Root[], dice: Dice) {
  const followers: Follower[] = [];
  async function follow(earlier: Root[], on: After["on"]) {
    const name = `Follower ${followers.length}`;
    const after = { taskIds: earlier.map(({ id }) => id), on };
    const { id } = await createTask(owner, { name, type: "text", prompt: name, schedule: { kind: "manual" }, after });
    followers.push({ id, name, after });
    return { id, name };
  }
  for (const root of [...oneOffs, ...repeating]) {
    if (dice(root.name, "followed") >= FOLLOWED_SHARE) continue;
    const on = pick([...FOLLOW_ON], dice(root.name, "on"));
    const first = await follow([root], on);
    await follow(dice(root.name, "diamond") < 0.5 ? [first, await follow([root], on)] : [first], "success");
  }
  for (const [n, root] of oneOffs.slice(1).entries())
    if (dice(root.name, "joined") < JOINED_SHARE) await follow([oneOffs[n], root], "end");
  return followers;
}

type Row = Pick<
  Run,
  "id" | "taskId" | "origin" | "status" | "quiet" | "inputRunIds" | "scheduledFor" | "finishedAt"
> & {
  reason: { code?: string } | null;
};

/** Worked out here, apart from the product's own rule. */
function outcomeOf(run: Row, siblings: Row[]) {
  if (run.status === "succeeded") return run.quiet ? null : "success";
  if (run.status === "cancelled") return run.reason?.code === "cancelled" ? "end" : null;
  if (run.status !== "skipped_missed") return run.finishedAt && "failure";
  const isLastOfGap = !siblings.some(
    (other) =>
      other.status === run.status && +other.finishedAt === +run.finishedAt && other.scheduledFor > run.scheduledFor,
  );
  return isLastOfGap && run.reason?.code !== "missedPaused" ? "failure" : null;
}

/** Each qualifying run, or each set of them for a join, has exactly one follower, and nothing else has any. */
export function checkChains(followers: Follower[], runs: Row[]): string[] {
  const byTask = groupBy(runs, (run) => run.taskId);
  const runsOf = (taskId: string) => byTask.get(taskId) ?? [];
  return followers.flatMap(({ id, name, after: { taskIds, on } }) => {
    const qualifying = taskIds.map((taskId) =>
      runsOf(taskId).filter((run, _, siblings) => {
        const outcome = outcomeOf(run, siblings);
        return outcome && (on === "end" || outcome === on);
      }),
    );
    const dueOf = (run: Row) => +run.scheduledFor;
    const sets = qualifying[0]
      .map((_, nth) => qualifying.map((own) => own.toSorted((a, b) => dueOf(a) - dueOf(b))[nth]))
      .filter((set) => set.every(Boolean));
    const wanted = sets.map((set) => `${set.map((run) => run.id)} due ${Math.max(...set.map(dueOf))}`);
    const found = runsOf(id).map((run) => `${run.inputRunIds} due ${dueOf(run)}`);
    return [
      ...[...new Set([...wanted, ...found])].flatMap((inputs) => {
        const [times, due] = [found, wanted].map((list) => list.filter((one) => one === inputs).length);
        return times === due ? [] : `${name} ran ${times} times after ${inputs}, and should have run ${due}`;
      }),
      ...runsOf(id).flatMap(({ status }) => (status === "succeeded" ? [] : `${name} was left ${status}`)),
    ];
  });
}
