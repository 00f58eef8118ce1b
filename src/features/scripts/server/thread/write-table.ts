import { stringify } from "csv-stringify/sync";
import stringWidth from "string-width";
import writeXlsxFile, { type Cell as XlsxCell } from "write-excel-file/node";
import { BYTE_ORDER_MARK } from "@/features/sandbox/rules";

type Cell = string | number | boolean | null | { date: number };
type Sheet = { name: string; rows: Cell[][] };

// Excel's own limits. It calls a file that passes them damaged.
const MAX_ROWS = 1_048_576;
const MAX_COLUMNS = 16_384;
const MAX_CELL_CHARS = 32_767;
const SHEET_NAME = /^(?!')[^[\]:*?/\\]{1,31}(?<!')$/;

const DAY_MS = 86_400_000;
const ROWS_MEASURED = 100;
const WIDTH = { least: 10, most: 60, padding: 2 };

const isDay = (ms: number): boolean => ms % DAY_MS === 0;
const dateText = ({ date }: { date: number }): string => new Date(date).toISOString().slice(0, isDay(date) ? 10 : 24);

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. A negative number needs none. */
export function toCsv(rows: Cell[][]): string {
  const isNumber = (text: string): boolean => /^-\d+(\.\d+)?$/.test(text);
  return stringify(rows, {
    record_delimiter: "windows",
    quoted_match: /[\r\n]/,
    cast: {
      string: (value) => ({ value, escape_formulas: !isNumber(value) }),
      boolean: String,
      object: (cell) => dateText(cell as { date: number }),
    },
  });
}

function toXlsxText(text: string): string {
  // The library looks texts up in a plain object, so "constructor" would damage the file. It drops the NUL afterwards.
  if (text in Object.prototype) return `${text}\0`;
  // Excel would read _x0041_ as "A".
  return text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
}

/** A string is always a text cell, never a formula. */
function toXlsxCell(cell: Cell): XlsxCell {
  if (typeof cell === "string") return toXlsxText(cell);
  if (cell === null || typeof cell !== "object") return cell;
  return { value: new Date(cell.date), format: isDay(cell.date) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss" };
}

function columnWidths(rows: Cell[][]): { width: number }[] {
  const measured = rows.slice(0, ROWS_MEASURED);
  const widthOf = (cell: Cell = null): number =>
    stringWidth((cell && typeof cell === "object" ? dateText(cell) : String(cell)).slice(0, WIDTH.most));
  return (rows[0] ?? []).map((_, column) => ({
    width: Math.max(WIDTH.least, ...measured.map((row) => widthOf(row[column]))) + WIDTH.padding,
  }));
}

function toXlsx(sheets: Sheet[]): Promise<Uint8Array> {
  const heading = (cell: Cell): XlsxCell =>
    typeof cell === "string" ? { value: toXlsxText(cell), fontWeight: "bold" } : toXlsxCell(cell);
  return writeXlsxFile(
    sheets.map(({ name, rows }) => ({
      sheet: name,
      data: rows.map((row, place) => row.map(place === 0 ? heading : toXlsxCell)),
      columns: columnWidths(rows),
      stickyRowsCount: 1,
    })),
  ).toBuffer();
}

function checkSheets(sheets: Sheet[]): void {
  if (sheets.length === 0) throw new RangeError("A workbook needs at least one sheet.");
  if (new Set(sheets.map(({ name }) => name.toLowerCase())).size < sheets.length)
    throw new RangeError("Sheets' names must differ in more than their letter case.");
  for (const { name, rows } of sheets) {
    if (!SHEET_NAME.test(name))
      throw new RangeError(`"${name}" can't name a sheet. Use 1 to 31 characters, and none of [ ] : * ? / \\`);
    if (rows.length > MAX_ROWS || rows.some((row) => row.length > MAX_COLUMNS))
      throw new RangeError(`A sheet holds at most ${MAX_ROWS} rows and ${MAX_COLUMNS} columns.`);
    const long = rows.findIndex((row) => row.some((cell) => typeof cell === "string" && cell.length > MAX_CELL_CHARS));
    if (long >= 0) throw new RangeError(`Row ${long + 1} of ${name} has a cell of over ${MAX_CELL_CHARS} characters.`);
  }
}

/** Checks now that the sheets fit the kind of file that the path names, and gives the function that makes it. */
export function tableWriter(path: string, given: unknown): () => Uint8Array | Promise<Uint8Array> {
  const sheets = given as Sheet[];
  if (/\.xlsx$/i.test(path)) {
    checkSheets(sheets);
    return () => toXlsx(sheets);
  }
  if (!/\.csv$/i.test(path)) throw new RangeError("The path must end in .xlsx or .csv.");
  const [sheet, another] = sheets;
  if (!sheet || another) throw new RangeError("A CSV file holds one sheet.");
  // Without the mark, Excel reads it in the computer's old encoding.
  return () => new TextEncoder().encode(BYTE_ORDER_MARK + toCsv(sheet.rows));
}
