import characterMaps from "pdf-character-maps";
import { getDocumentProxy } from "unpdf";
import { UnreadableError } from "./errors";

const MAX_PAGES = 2000;

/** A Chinese, Japanese or Korean PDF that embeds no font reads as empty without these maps. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const load = characterMaps.get(filename);
    if (!load) throw new Error(`There is no character map ${filename}.`);
    return (await load()).default;
  }
}

export async function readPdf(bytes: Uint8Array): Promise<string> {
  const options = { BinaryDataFactory: CharacterMaps, cMapPacked: true, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    throw error.name === "PasswordException" ? new UnreadableError("The PDF needs a password.") : error;
  });
  try {
    if (pdf.numPages > MAX_PAGES) {
      throw new UnreadableError(`The PDF has ${pdf.numPages} pages, and the limit is ${MAX_PAGES}.`);
    }
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number += 1) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const pieces = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""));
      pages.push(pieces.join("").trim());
    }
    if (!pages.some(Boolean)) {
      throw new UnreadableError("The PDF has no text. It is probably a scan, and text in pictures can't be read.");
    }
    return pages
      .map((text, index) => `[Page ${index + 1} of ${pages.length}]\n${text || "[No text. It may be a scan.]"}`)
      .join("\n\n");
  } finally {
    await pdf.destroy();
  }
}
