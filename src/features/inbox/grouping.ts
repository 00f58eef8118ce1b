import { groupBy } from "@/lib/group-by";
import type { InboxItemView } from "./schema";

type Item = Pick<InboxItemView, "id" | "taskId" | "reasonCode" | "problem" | "approval">;

/** An item, and the recovery that is folded into it. */
export type Entry<Of = InboxItemView> = { item: Of; recovery?: Of };

/** One row, which unfolds to `rest`. `items` are all that it stands for, newest first. */
export type Group<Of = InboxItemView> = {
  id: string;
  isPinned: boolean;
  lead: Entry<Of>;
  rest: Entry<Of>[];
  items: Of[];
};

const isRecovery = ({ reasonCode }: Item): boolean => reasonCode === "recovered";

const isUnresolved = ({ item, recovery }: Entry<Item>): boolean =>
  item.problem !== null && !isRecovery(item) && !recovery;

/** Takes one task's items, newest first. A recovery whose alert is not among them stands alone. */
function fold<Of extends Item>(items: Of[]): Entry<Of>[] {
  const later: Of[] = [];
  const folded = new Set<Of | undefined>();
  const entries = items.map((item): Entry<Of> => {
    if (isRecovery(item)) later.push(item);
    if (item.problem === null || isRecovery(item)) return { item };
    // A deadline raises an alert on each day that it is missed, and one recovery ends them all.
    const recovery = later.findLast(
      (other) => other.problem === item.problem && (item.problem === "deadline" || !folded.has(other)),
    );
    folded.add(recovery);
    return { item, recovery };
  });
  return entries.filter(({ item }) => !folded.has(item));
}

function alone<Of extends Item>(lead: Entry<Of>, isPinned = false): Group<Of> {
  return {
    id: lead.item.id,
    isPinned,
    lead,
    rest: [],
    items: lead.recovery ? [lead.recovery, lead.item] : [lead.item],
  };
}

/**
 * Takes items newest first. Open requests come first, each alone. Then each task has one row, which shows what is
 * still wrong with it, or else its latest item.
 */
export function groupInbox<Of extends Item>(items: Of[], { byTask }: { byTask: boolean }): Group<Of>[] {
  const pinned = items.filter(({ approval }) => approval?.open).map((item) => alone({ item }, true));
  const others = items.filter(({ approval }) => !approval?.open);
  const groups = [...groupBy(others, ({ taskId }) => taskId ?? "")].flatMap(([taskId, own]): Group<Of>[] => {
    const entries = fold(own);
    const lead = entries.find(isUnresolved) ?? entries[0];
    if (!taskId || !byTask || !lead) return entries.map((entry) => alone(entry));
    return [{ id: taskId, isPinned: false, lead, rest: entries.filter((entry) => entry !== lead), items: own }];
  });
  const places = new Map(others.map((item, place) => [item, place]));
  const placeOf = (group: Group<Of>): number => places.get(group.items[0] as Of) ?? 0;
  return [...pinned, ...groups.sort((a, b) => placeOf(a) - placeOf(b))];
}
