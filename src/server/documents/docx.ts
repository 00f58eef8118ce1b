import { zipSync } from "fflate";
import mammoth from "mammoth";
import { toMarkdown } from "../html/markdown";
import { parseHtml } from "../html/tree";
import { UnreadableError } from "./errors";
import { unpackXml } from "./office-zip";

/** As Markdown, by way of HTML, since mammoth's plain text loses the tables. */
export async function readDocx(bytes: Uint8Array): Promise<string> {
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(unpackXml(bytes), { level: 0 })) },
    { convertImage: mammoth.images.imgElement(async () => ({ src: "" })), includeEmbeddedStyleMap: false },
  );
  const text = toMarkdown(parseHtml(value), { address: (given) => given, hidden: (all) => all, age: (words) => words });
  if (!text) throw new UnreadableError("The DOCX has no text, and text in pictures can't be read.");
  return text;
}
