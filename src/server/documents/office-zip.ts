import { type UnzipFileInfo, unzipSync } from "fflate";
import { UnreadableError } from "./errors";

const MAX_UNPACKED_MB = 100;
const MAX_ENTRIES = 10_000;

/**
 * The XML in an Office file, by name. No entry unpacks to more than the size that it declares, so a reader that is
 * given these, and never the file itself, is safe from a zip bomb.
 */
export function unpackXml(bytes: Uint8Array): Record<string, Uint8Array> {
  let [total, entries] = [0, 0];
  function filter({ name, size, originalSize }: UnzipFileInfo): boolean {
    const isXml = /\.(xml|rels)$/i.test(name);
    if (isXml) total += Math.max(size, originalSize);
    entries += 1;
    if (total > MAX_UNPACKED_MB * 1024 * 1024 || entries > MAX_ENTRIES) {
      throw new UnreadableError(
        `It unpacks to more than the limit of ${MAX_UNPACKED_MB} MB or ${MAX_ENTRIES} entries. Ask for a smaller file, or for CSV.`,
      );
    }
    return isXml;
  }
  return unzipSync(bytes, { filter });
}
