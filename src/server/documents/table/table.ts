import { UnreadableError } from "../errors";
import { documentFormatOf } from "../format";
import { type Column, typeColumns } from "./columns";
import { readCsv } from "./csv";
import { type Cell, filledIn, type Grid, isFilled, MAX_CELLS, quote } from "./grid";
import { columnNames, findHeader, isTotalRow, isUnitsRow, mayBeSubtotal } from "./header";
import type { TableOptions } from "./options";
import { readXlsx } from "./xlsx";

/** `notes` tells what was left out, and what looks wrong. */
type Table = { columns: string[]; rows: Cell[][]; sheets: string[]; notes: string[] };

/** The data in a grid, without what stands above and below it. Rows are numbered as in the file, from 1. */
export function findColumns(
  { cells, notes: gridNotes }: Grid,
  { headerRow, raw }: TableOptions,
): { columns: Column[]; rowNumbers: number[]; notes: string[] } {
  const notes = [...gridNotes];
  const headerNumber = headerRow ?? findHeader(cells) + 1;
  const rowAt = (number = 0): Cell[] => cells[number - 1] ?? [];
  const above = cells.slice(0, Math.max(0, headerNumber - 1)).filter(isFilled);
  if (above.length > 0 && headerRow === undefined) {
    notes.push(`The header is row ${headerNumber}. Left out above it: ${quote(above.flatMap(filledIn))}.`);
  }

  const rowNumbers = cells.map((_, index) => index + 1).filter((row) => row > headerNumber && isFilled(rowAt(row)));
  if (!raw && headerNumber > 0 && isUnitsRow(rowAt(rowNumbers[0]), rowAt(rowNumbers[1])) && rowNumbers.length > 1) {
    const first = rowNumbers.shift();
    notes.push(`Row ${first} holds units, and is left out: ${quote(filledIn(rowAt(first)))}.`);
  }
  if (!raw && rowNumbers.length > 1 && isTotalRow(rowAt(rowNumbers.at(-1)))) {
    const last = rowNumbers.pop();
    notes.push(`Row ${last} holds totals, and is left out: ${quote(filledIn(rowAt(last)))}.`);
  }
  const subtotals = raw ? [] : rowNumbers.filter((row) => mayBeSubtotal(rowAt(row)));
  if (subtotals.length > 0) {
    const first = `row ${subtotals[0]}: ${quote(filledIn(rowAt(subtotals[0])))}`;
    notes.push(
      `Rows that look like subtotals are kept, and would count twice in a sum. There are ${subtotals.length}, from ${first}.`,
    );
  }

  const [header, rows] = [rowAt(headerNumber), rowNumbers.map(rowAt)];
  const used = new Set<number>();
  for (const row of [header, ...rows]) for (const [index, cell] of row.entries()) if (cell !== null) used.add(index);
  if (used.size * rows.length > MAX_CELLS) {
    throw new UnreadableError(
      `It has ${rows.length} rows of ${used.size} columns, and the limit is ${MAX_CELLS} cells.`,
    );
  }
  const tooLong = header.length > 0 && rowNumbers.find((row) => isFilled(rowAt(row).slice(header.length)));
  if (tooLong) notes.push(`Row ${tooLong} has more fields than the header, so its values may be in the wrong columns.`);

  const indexes = [...used].sort((a, b) => a - b);
  const columns = columnNames(header, indexes).map((name, place) => ({
    name,
    cells: rows.map((row) => row[indexes[place] ?? 0] ?? null),
  }));
  return { columns, rowNumbers, notes };
}

function chooseSheet(grids: Grid[], sheet: TableOptions["sheet"]): Grid {
  const chosen =
    sheet === undefined
      ? grids.filter(({ cells }) => cells.some(isFilled)).sort((a, b) => b.cells.length - a.cells.length)[0]
      : grids.find(({ name }, index) => name === sheet || index + 1 === sheet);
  if (chosen) return chosen;
  if (sheet === undefined) throw new UnreadableError("It is empty.");
  throw new UnreadableError(`There is no sheet ${quote(sheet)}. It has ${quote(grids.map(({ name }) => name))}.`);
}

/** A CSV file, or one sheet of an XLSX. It can take seconds, so keep it off the main thread. */
export async function parseTable(bytes: Uint8Array, options: TableOptions = {}): Promise<Table> {
  const format = documentFormatOf(bytes);
  if (format && format !== "xlsx") throw new UnreadableError(`It is a ${format.toUpperCase()}, not a CSV or an XLSX.`);
  const grids = format ? await readXlsx(bytes) : [readCsv(bytes, options)];
  const grid = chooseSheet(grids, options.sheet);
  const sheets = format ? grids.map(({ name }) => name) : [];
  const { columns: found, rowNumbers, notes } = findColumns(grid, options);
  if (sheets.length > 1 && options.sheet === undefined) notes.push(`This is ${quote(grid.name)}, of ${quote(sheets)}.`);

  const typed = options.raw ? [] : typeColumns(found, rowNumbers, { ...options, separator: grid.separator });
  const doubt = typed.find((column) => column.doubt)?.doubt;
  if (doubt) throw new UnreadableError(doubt);
  const columns = options.raw ? found : typed;
  return {
    columns: columns.map(({ name }) => name),
    rows: rowNumbers.map((_, index) => columns.map(({ cells }) => cells[index] ?? null)),
    sheets,
    notes: [...notes, ...typed.flatMap(({ note }) => note ?? [])],
  };
}
