type DocumentFormat = "pdf" | "xlsx" | "docx";

const ZIP = "504b0304";
const OLD_OFFICE = "d0cf11e0";

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** By its bytes, since servers give documents every type, and links give them any name. */
export function documentFormatOf(bytes: Uint8Array): DocumentFormat | null {
  const buffer = asBuffer(bytes);
  if (/^\W*%PDF-/.test(buffer.toString("latin1", 0, 64))) return "pdf";
  if (buffer.toString("hex", 0, 4) !== ZIP) return null;
  // A zip file ends with the names of its own entries, after those of any document that is embedded in it.
  const [word, excel] = [buffer.lastIndexOf("word/document"), buffer.lastIndexOf("xl/workbook.xml")];
  if (word === excel) return null;
  return word > excel ? "docx" : "xlsx";
}

/** PNG, JPEG, GIF and WebP. */
const IMAGE = /^(89504e470d0a1a0a|ffd8ff|474946383[79]61|52494646.{8}57454250)/;

export const isImage = (bytes: Uint8Array): boolean => IMAGE.test(asBuffer(bytes).toString("hex", 0, 12));

/** Why bytes that are no text and no known document can't be read. */
export function describeBinary(bytes: Uint8Array): string {
  return asBuffer(bytes).toString("hex", 0, 4) === OLD_OFFICE
    ? "It is an old Office file (XLS or DOC), or one with a password. Only an XLSX or DOCX with no password can be read."
    : "It is not UTF-8 text, a PDF, an XLSX or a DOCX.";
}
