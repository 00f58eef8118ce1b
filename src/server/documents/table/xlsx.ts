import { zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { UnreadableError } from "../errors";
import { unpackXml } from "../office-zip";
import { isoOf } from "./dates";
import { type Cell, type Grid, MAX_CELLS, oncePerValue } from "./grid";

const FORMULA_WITHOUT_VALUE = /<\/f>(<v\s*\/>|<v><\/v>)?<\/c>/;
const VALUE_PAST_Z = /<c r="([A-Z]{2,})\d+"[^>/]{0,100}>/g;
const ROW_PAST_A_MILLION = /<(?:c|row) r="[A-Z]*(\d{7,})"/g;
const ODD_PLACE = /<c r="(?![A-Z]+\d+")/;
const LAST_ROW = 1_048_576;

const columnNumber = (letters: string): number =>
  [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);

function cellReader(): (value: unknown) => Cell {
  const isoAt = oncePerValue((time: number) => isoOf(new Date(time)));
  return (value) => {
    if (value instanceof Date) return isoAt(+value);
    return typeof value === "string" ? value.trim() || null : (value as Cell);
  };
}

/** The reader gives these cells as empty, which would pass for nothing having been entered. */
function notesOn(xml: string): string[] {
  // A formula whose result is empty text is stored as a string.
  const isUnsolved = FORMULA_WITHOUT_VALUE.test(xml) && !xml.includes('t="str"');
  return [
    ...(isUnsolved ? ["The workbook has formulas that were never calculated. They read as empty."] : []),
    ...(xml.includes(' t="e"') ? ["The workbook has errors such as #DIV/0!. They read as empty."] : []),
  ];
}

/** The reader fills in every empty cell up to the furthest value, so a tiny file can ask for gigabytes. */
function checkExtent(xml: string): void {
  if (ODD_PLACE.test(xml)) throw new UnreadableError("It is damaged: a cell's place is not written like B2.");
  for (const [, row] of xml.matchAll(ROW_PAST_A_MILLION)) {
    if (Number(row) > LAST_ROW) throw new UnreadableError(`It is damaged: a sheet has a row past ${LAST_ROW}.`);
  }
  let column = "Z";
  for (const [, letters = ""] of xml.matchAll(VALUE_PAST_Z)) {
    if (columnNumber(letters) > columnNumber(column)) column = letters;
  }
  const lastValue = xml.lastIndexOf('<c r="', xml.lastIndexOf("</c>"));
  const row = Number(/\d+/.exec(xml.slice(lastValue, lastValue + 20))?.[0]);
  if (column !== "Z" && columnNumber(column) * row > MAX_CELLS) {
    throw new UnreadableError(`A sheet reaches to ${column}${row}, and the limit is ${MAX_CELLS} cells.`);
  }
}

export async function readXlsx(bytes: Uint8Array): Promise<Grid[]> {
  const files = unpackXml(bytes);
  const found = Object.entries(files)
    .filter(([name]) => name.startsWith("xl/worksheets/"))
    .flatMap(([, sheet]) => {
      const xml = Buffer.from(sheet.buffer, sheet.byteOffset, sheet.length).toString("latin1");
      checkExtent(xml);
      return notesOn(xml);
    });
  const notes = [...new Set(found)];
  const sheets = await readXlsxFile(zipSync(files, { level: 0 }).buffer as ArrayBuffer);
  const cellOf = cellReader();
  return sheets.map(({ sheet, data }) => ({ name: sheet, cells: data.map((row) => row.map(cellOf)), notes }));
}
