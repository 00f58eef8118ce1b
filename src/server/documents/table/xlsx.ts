import { zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { unpackXml } from "../office-zip";
import type { Cell, Grid } from "./grid";

const FORMULA_WITHOUT_VALUE = /<\/f>(<v\s*\/>|<v><\/v>)?<\/c>/;
const HAS_ERROR = /<c [^>]*t="e"/;

/** A sheet's times have no zone, and its fractions of a day are a little off the second. A time alone has no day. */
function isoOf(date: Date): string {
  const iso = new Date(Math.round(+date / 1000) * 1000).toISOString().slice(0, 19);
  return iso.startsWith("1899-12-30") ? iso.slice(11) : iso.replace("T00:00:00", "");
}

function cellOf(value: unknown): Cell {
  if (value instanceof Date) return isoOf(value);
  return typeof value === "string" ? value.trim() || null : (value as Cell);
}

/** The reader gives these cells as empty, which would pass for nothing having been entered. */
function notesOn(files: Record<string, Uint8Array>): string[] {
  const notes = Object.entries(files)
    .filter(([name]) => name.startsWith("xl/worksheets/"))
    .flatMap(([, bytes]) => {
      const xml = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
      // A formula whose result is empty text is stored as a string.
      const isUnsolved = FORMULA_WITHOUT_VALUE.test(xml) && !xml.includes('t="str"');
      return [
        ...(isUnsolved ? ["The workbook has formulas that were never calculated. They read as empty."] : []),
        ...(HAS_ERROR.test(xml) ? ["The workbook has errors such as #DIV/0!. They read as empty."] : []),
      ];
    });
  return [...new Set(notes)];
}

export async function readXlsx(bytes: Uint8Array): Promise<Grid[]> {
  const files = unpackXml(bytes);
  const notes = notesOn(files);
  const sheets = await readXlsxFile(zipSync(files, { level: 0 }).buffer as ArrayBuffer);
  return sheets.map(({ sheet, data }) => ({ name: sheet, cells: data.map((row) => row.map(cellOf)), notes }));
}
