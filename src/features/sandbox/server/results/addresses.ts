const MAX_CHARS = 100_000;
const ADDRESS = /https?:\\?\/[^\s"'<>]+|(?<=["'(<])\\?\/[^\s"'<>]+/gi;

/** The addresses in a text, one to a line, for as many as there is room. */
export function addressesIn(text: string): string {
  const found = new Set<string>();
  let room = MAX_CHARS;
  for (const [address] of text.matchAll(ADDRESS)) {
    if (!found.has(address)) room -= address.length;
    if (room < 0) break;
    found.add(address);
  }
  return [...found].join("\n");
}
