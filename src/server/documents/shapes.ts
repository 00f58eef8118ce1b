import { type Part, startOf } from "./parts";
import { typeColumns } from "./table/columns";
import { type Cell, type Grid, isFilled, quote } from "./table/grid";
import { findColumns } from "./table/table";

// What a model is told of content that it is not shown. No value is ever shown in part.

const FIRST_ROWS = 5;
const MAX_COLUMNS = 60;
const MAX_SHEETS = 5;
const MAX_NOTES = 5;
const MAX_CELL_CHARS = 100;
const MAX_ROWS_CHARS = 2000;
const MAX_HEADINGS = 60;
const OPENING_BYTES = 1500;
const HEADING = /^(#{1,6}) .{1,120}$/gm;

function shown(cell: Cell = null): string {
  return typeof cell === "string" && cell.length > MAX_CELL_CHARS
    ? `(${cell.length} characters)`
    : JSON.stringify(cell);
}

/** Its rows are as the file has them, and its types as a script gets them. */
export function tableShape(grid: Grid): string {
  const { columns: all, rowNumbers, notes } = findColumns(grid, {});
  const columns = all.slice(0, MAX_COLUMNS);
  const typed = typeColumns(columns, rowNumbers, { separator: grid.separator });
  const names = typed.map(({ name, type }) => `${shown(name)} ${type}`).join(", ");
  let room = MAX_ROWS_CHARS;
  const rows = rowNumbers
    .slice(0, FIRST_ROWS)
    .map((_, index) => `[${columns.map(({ cells }) => shown(cells[index])).join(",")}]`)
    .filter((row) => {
      room -= row.length;
      return room >= 0;
    });
  const what = grid.separator ? `CSV separated by ${quote(grid.separator)}` : `Sheet ${quote(grid.name)}`;
  return [
    `${what}: ${rowNumbers.length} rows below the header.`,
    `Columns: ${names}${all.length > columns.length ? `, and ${all.length - columns.length} more` : ""}`,
    ...(rows.length > 0 ? ["First rows:", ...rows] : []),
    ...[...notes, ...typed.flatMap(({ doubt, note }) => doubt ?? note ?? [])].slice(0, MAX_NOTES),
  ].join("\n");
}

export function workbookShape(grids: Grid[]): string {
  const sheets = grids.filter(({ cells }) => cells.some(isFilled));
  const others = sheets.slice(MAX_SHEETS).map(({ name }) => name);
  const more = others.length > 0 ? [`${others.length} more sheets: ${quote(others)}`] : [];
  return [...sheets.slice(0, MAX_SHEETS).map(tableShape), ...more].join("\n\n") || "The workbook is empty.";
}

/** Where there are too many headings, the lowest levels go first. */
export function textShape(bytes: Buffer, parts: Part[]): string {
  let headings = parts.flatMap(({ start, end }, index) =>
    [...bytes.toString("utf8", start, end).matchAll(HEADING)].map(([line, marks = ""]) => ({
      level: marks.length,
      line: parts.length > 1 ? `${line} (part ${index + 1})` : line,
    })),
  );
  for (let level = 6; level > 2 && headings.length > MAX_HEADINGS; level -= 1) {
    const higher = headings.filter((heading) => heading.level < level);
    if (higher.length > 1) headings = higher;
  }
  const lines = headings.slice(0, MAX_HEADINGS).map(({ line }) => line);
  if (headings.length > lines.length) lines.push(`and ${headings.length - lines.length} more`);
  const opening = startOf(bytes.toString("utf8", 0, OPENING_BYTES * 2), OPENING_BYTES).trimEnd();
  const outline = lines.length > 0 ? ["Headings:", ...lines, ""] : [];
  return [...outline, bytes.length > OPENING_BYTES ? "It begins:" : "It holds:", opening].join("\n");
}
