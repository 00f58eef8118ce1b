import { readFileSync } from "node:fs";
import { unzipSync, zipSync } from "fflate";

export const SHEET = "xl/worksheets/sheet1.xml";

/** LibreOffice made the reports and sales.xlsx, openpyxl the other workbooks, and ReportLab the other PDFs but the bomb. */
export const sample = (name: string): Buffer => readFileSync(new URL(`../cases/documents/${name}`, import.meta.url));

/** sales.xlsx with these rows of text in its sheet. */
export function workbookOf(rows: string[][]): Buffer {
  const cell = (text: string, place: string) => `<c r="${place}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const lines = rows.map(
    (row, index) =>
      `<row r="${index + 1}">${row.map((text, column) => cell(text, `${"ABCDEFGH"[column]}${index + 1}`)).join("")}</row>`,
  );
  const sheet = Buffer.from(`<worksheet><sheetData>${lines.join("")}</sheetData></worksheet>`);
  return Buffer.from(zipSync({ ...unzipSync(sample("sales.xlsx")), [SHEET]: sheet }));
}

/** A workbook of some hundred kB, which says that its sheet unpacks to this size. */
export function workbookDeclaring(bytes: number): Buffer {
  const zip = workbookOf([[Array.from({ length: 60_000 }, (_, index) => index ** 2 % 999_983).join("")]]);
  // In the directory at the end, the size lies 22 bytes before the name.
  zip.writeUInt32LE(bytes, zip.lastIndexOf(SHEET) - 22);
  return zip;
}
