import { attribute, type Element, elementsIn, isA, isElement, isNeverShown } from "./tree";

const MAX_SPAN = 100;
const MAX_REPEATED_CHARS = 200;

type Cell = { text: string; rowsLeft: number };

const isCell = ({ tagName }: Element): boolean => tagName === "td" || tagName === "th";

function spanOf(cell: Element, way: "colspan" | "rowspan"): number {
  return Math.min(Math.max(Number.parseInt(attribute(cell, way) ?? "", 10) || 1, 1), MAX_SPAN);
}

/** Older sites place their columns and boxes with tables, whose cells hold whole parts of the page. */
function isForLayout(table: Element, rows: Element[][]): boolean {
  if (isA(table, /^(presentation|none)$/) || rows.every((cells) => cells.length < 2)) return true;
  const hasHeadings = rows.some((cells) => cells.some(({ tagName }) => tagName === "th"));
  const parts = hasHeadings ? /^(table|main|pre)$/ : /^(table|main|pre|article|nav|h[1-6]|ul|ol|blockquote)$/;
  return elementsIn(table).some(({ tagName }) => parts.test(tagName));
}

/**
 * A table of data in Markdown, or null for one that only lays a page out. A merged cell is repeated, so that each
 * value stays under its heading and each row can be read alone.
 */
export function asGrid(table: Element, write: (cell: Element, row?: Element) => string): string | null {
  const frame = elementsIn(table, (element) => isNeverShown(element) || isCell(element));
  const rows = frame.filter(({ tagName }) => tagName === "tr");
  const cells = rows.map((row) =>
    row.childNodes.filter((child): child is Element => isElement(child) && isCell(child)),
  );
  if (isForLayout(table, cells)) return null;

  const above: Cell[] = [];
  const grid = cells.map((own, place) => {
    const line: string[] = [];
    const carryDown = (): void => {
      for (let cell = above[line.length]; cell?.rowsLeft; cell = above[line.length]) {
        cell.rowsLeft--;
        line.push(cell.text);
      }
    };
    for (const cell of own) {
      carryDown();
      const text = write(cell, rows[place]).replaceAll("|", "\\|");
      const repeated = text.length > MAX_REPEATED_CHARS ? "(the same)" : text;
      const columns = own.length === 1 && line.length === 0 ? 1 : spanOf(cell, "colspan");
      for (let column = 0; column < columns; column++) {
        above[line.length] = { text: repeated, rowsLeft: spanOf(cell, "rowspan") - 1 };
        line.push(column === 0 ? text : repeated);
      }
    }
    carryDown();
    return line;
  });

  const [first, ...others] = grid.filter((line) => line.some(Boolean));
  const width = grid.reduce((widest, line) => Math.max(widest, line.length), 0);
  const padded = first && Array.from({ length: width }, (_, column) => first[column] ?? "");
  const lines = padded ? [padded, padded.map(() => "---"), ...others] : [];
  const captions = frame.filter(({ tagName }) => tagName === "caption").map((caption) => `${write(caption)}\n`);
  return [...captions, ...lines.map((line) => `| ${line.join(" | ")} |`)].join("\n");
}
