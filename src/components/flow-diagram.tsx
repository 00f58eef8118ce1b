import Link from "next/link";
import type { ReactNode } from "react";
import { depthIn } from "@/lib/graph";
import { groupBy } from "@/lib/group-by";
import { cn } from "@/lib/utils";

type FlowNode = {
  id: string;
  /** The nodes that lead to it. One that is not shown is passed over. */
  after: string[];
  href: string;
  title: string | null;
  /** At most two short lines. */
  lines: ReactNode;
};

const NODE_HEIGHT = 68;
const GAP = 28;
const LEAST_COLUMN_WIDTH = 150;

type Place = { x: number; y: number };

/** Each node goes in the row below the last of those before it, and as near under them as it can. `x` is in percent. */
function layOut(nodes: FlowNode[]): { rows: FlowNode[][]; places: Map<string, Place> } {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const depthOf = depthIn((id: string) => byId.get(id)?.after.filter((earlier) => byId.has(earlier)) ?? []);
  const rows = [...groupBy(nodes, ({ id }) => depthOf(id))].sort(([a], [b]) => a - b).map(([, row]) => row);
  const places = new Map<string, Place>();
  const pull = ({ after }: FlowNode): number =>
    after.reduce((sum, id) => sum + (places.get(id)?.x ?? 50), 0) / Math.max(1, after.length);
  for (const [depth, row] of rows.entries()) {
    row.sort((a, b) => pull(a) - pull(b));
    for (const [column, { id }] of row.entries())
      places.set(id, { x: (100 * (column + 0.5)) / row.length, y: depth * (NODE_HEIGHT + GAP) });
  }
  return { rows, places };
}

function curve(from: Place, to: Place): string {
  const bend = to.y - GAP / 2;
  return `M${from.x} ${from.y + NODE_HEIGHT} V${to.y - GAP} C${from.x} ${bend} ${to.x} ${bend} ${to.x} ${to.y}`;
}

/** Linked cards that flow from top to bottom. */
export function FlowDiagram({ nodes, currentId }: { nodes: FlowNode[]; currentId: string }): ReactNode {
  const { rows, places } = layOut(nodes);
  const height = rows.length * (NODE_HEIGHT + GAP) - GAP;
  const edges = nodes.flatMap(({ id, after }) =>
    after.flatMap((earlier) => {
      const [from, to] = [places.get(earlier), places.get(id)];
      return from && to ? curve(from, to) : [];
    }),
  );
  return (
    <div className="-mx-1 overflow-x-auto">
      <div
        className="relative"
        style={{ height, minWidth: Math.max(...rows.map(({ length }) => length)) * LEAST_COLUMN_WIDTH }}
      >
        <svg aria-hidden="true" viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" className="absolute size-full">
          <path
            d={edges.join(" ")}
            vectorEffect="non-scaling-stroke"
            className="fill-none stroke-[1.5] stroke-muted-foreground/45"
          />
        </svg>
        <ol>
          {rows.flatMap((row) =>
            row.map(({ id, href, title, lines }) => (
              <li
                key={id}
                className="absolute max-w-64 -translate-x-1/2 px-1"
                style={{
                  left: `${places.get(id)?.x}%`,
                  top: places.get(id)?.y,
                  width: `${100 / row.length}%`,
                  height: NODE_HEIGHT,
                }}
              >
                <Link
                  href={href}
                  prefetch={false}
                  scroll={false}
                  aria-current={id === currentId || undefined}
                  className={cn(
                    "flex h-full flex-col justify-center gap-0.5 rounded-lg border bg-background px-2.5 text-xs tabular-nums -outline-offset-2 *:truncate hover:bg-accent",
                    id === currentId && "border-primary",
                  )}
                >
                  <span title={title ?? undefined} className="font-medium text-sm">
                    {title}
                  </span>
                  {lines}
                </Link>
              </li>
            )),
          )}
        </ol>
      </div>
    </div>
  );
}
