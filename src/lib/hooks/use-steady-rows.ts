import { type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";

type Hold = { search: string; positions: Map<string, number> };
type SteadyRows<Row> = { rows: Row[]; listRef: RefObject<HTMLUListElement | null> };

function inHeldOrder<Row extends { id: string }>(latest: Row[], { positions }: Hold): Row[] {
  const known = latest.filter(({ id }) => positions.has(id));
  const below = latest.slice(latest.findLastIndex(({ id }) => positions.has(id)) + 1);
  return [...known.sort((a, b) => (positions.get(a.id) ?? 0) - (positions.get(b.id) ?? 0)), ...below];
}

/**
 * While the mouse is over a list, keeps its rows in their order and holds back any that arrive above them, so that
 * a click lands on the row that it was aimed at. A key press lets go, and so does a different `search`.
 */
export function useSteadyRows<Row extends { id: string }>(latest: Row[], search: string): SteadyRows<Row> {
  const listRef = useRef<HTMLUListElement>(null);
  const [hold, setHold] = useState<Hold | null>(null);
  const held = hold?.search === search;

  const takeHold = useEffectEvent(({ pointerType }: PointerEvent) => {
    if (held || pointerType !== "mouse") return;
    setHold({ search, positions: new Map(latest.map(({ id }, index) => [id, index])) });
  });

  // The DOM's own events: React's count a row's menu as part of the list, and report no leaving when it closes.
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    listRef.current?.addEventListener("pointermove", takeHold, { signal });
    listRef.current?.addEventListener("pointerleave", () => setHold(null), { signal });
    window.addEventListener("keydown", () => setHold(null), { signal });
    return () => listening.abort();
  }, []);

  return { rows: held ? inHeldOrder(latest, hold) : latest, listRef };
}
