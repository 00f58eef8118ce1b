import type { PathChange } from "@/lib/changes";
import { align, gapsAround, type Pair } from "./align";
import { canonical, isObject } from "./json";

/** A value as it is, and without what is ignored. */
type Side = { value: unknown; compared: unknown };

/** `label` names the item that a change is in, since its index says little to a reader. */
export type LabelledChange = PathChange & { label?: string };

const ID_NAME = /^(_?id|uuid|guid|key|sku|slug)$/i;
const MAX_LABEL_CHARS = 80;

const partOf = ({ value, compared }: Side, key: string | number): Side => ({
  value: Reflect.get(value as object, key),
  compared: Reflect.get(compared as object, key),
});

const pathTo = (path: string, key: string): string =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;

/** Each item's place by this member, if every item has one of its own. */
function placesBy(name: string, items: unknown[]): Map<unknown, number> | null {
  const places = new Map<unknown, number>();
  for (const [place, item] of items.entries()) {
    const id = isObject(item) ? item[name] : undefined;
    const isId = typeof id === "string" || (typeof id === "number" && /(^|_)id$|Id$|^ID$|^number$/.test(name));
    if (!isId || places.has(id)) return null;
    places.set(id, place);
  }
  return places;
}

/** Pairs records by an id, or else by the member that tells most of them apart on both sides, such as a name. */
function pairById(before: unknown[], after: unknown[]): { name: string; pairs: Pair[] } | undefined {
  const choices = Object.keys(isObject(after[0]) ? after[0] : {}).flatMap((name) => {
    const [old, now] = [placesBy(name, before), placesBy(name, after)];
    if (!old || !now) return [];
    return { name, pairs: [...now].flatMap(([id, to]): Pair[] => (old.has(id) ? [[old.get(id) as number, to]] : [])) };
  });
  const enough = Math.max(Math.min(before.length, after.length) / 2, 1);
  return (
    choices.find(({ name }) => ID_NAME.test(name)) ??
    choices.sort((one, other) => other.pairs.length - one.pairs.length).find(({ pairs }) => pairs.length >= enough)
  );
}

/** Pairs equal items, and between them takes a record in the place of another for an edit of it. */
function pairByPlace(before: unknown[], after: unknown[]): Pair[] {
  const equal = align(before.map(canonical), after.map(canonical));
  const edited = gapsAround(equal, [before.length, after.length]).flatMap(({ from, to }) => {
    const length = to[0] - from[0];
    return length === to[1] - from[1] ? Array.from({ length }, (_, at): Pair => [from[0] + at, from[1] + at]) : [];
  });
  return [...equal, ...edited];
}

function* diffArray(path: string, before: Side, after: Side, label?: string): Generator<LabelledChange> {
  const [old, now] = [before.compared, after.compared] as [unknown[], unknown[]];
  const byId = pairById(old, now);
  const pairs = byId?.pairs ?? pairByPlace(old, now);
  const origins = new Map(pairs.map(([from, to]) => [to, from]));
  const kept = new Set(origins.values());
  const idAt = (side: Side, place: number): unknown => byId && partOf(partOf(side, place), byId.name).value;
  const labelAt = (place: number): string | undefined => {
    const { name, title } = partOf(after, place).value as Record<string, unknown>;
    return String([name, title].find((text) => typeof text === "string") ?? idAt(after, place)).slice(
      0,
      MAX_LABEL_CHARS,
    );
  };

  const changes = [
    ...old.flatMap((_, place): LabelledChange[] =>
      kept.has(place) ? [] : [{ path: `${path}[${place}]`, op: "removed", before: partOf(before, place).value, label }],
    ),
    ...now.flatMap((_, place): LabelledChange[] => {
      const [from, item, itemPath] = [origins.get(place), partOf(after, place), `${path}[${place}]`];
      if (from === undefined) return [{ path: itemPath, op: "added", after: item.value, label }];
      return [...diffJson(itemPath, partOf(before, from), item, byId ? labelAt(place) : label)];
    }),
  ];
  yield* changes;
  // Records move when one is added or edited. Only a new order alone is news, as in a ranking.
  if (byId && changes.length === 0 && pairs.some(([from, to]) => from !== to)) {
    const order = (side: Side): unknown[] => now.map((_, place) => idAt(side, place));
    yield { path: pathTo(`${path}[*]`, byId.name), op: "changed", before: order(before), after: order(after), label };
  }
}

export function* diffJson(path: string, before: Side, after: Side, label?: string): Generator<LabelledChange> {
  const [old, now] = [before.compared, after.compared];
  if (Array.isArray(old) && Array.isArray(now)) return yield* diffArray(path, before, after, label);
  if (!isObject(old) || !isObject(now)) {
    if (old !== now) yield { path, op: "changed", before: before.value, after: after.value, label };
    return;
  }
  for (const key of new Set([...Object.keys(now), ...Object.keys(old)])) {
    const [from, to] = [partOf(before, key), partOf(after, key)];
    if (!Object.hasOwn(old, key)) yield { path: pathTo(path, key), op: "added", after: to.value, label };
    else if (!Object.hasOwn(now, key)) yield { path: pathTo(path, key), op: "removed", before: from.value, label };
    else if (from.compared !== to.compared) yield* diffJson(pathTo(path, key), from, to, label);
  }
}
