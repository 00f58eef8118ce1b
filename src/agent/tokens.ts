// No tokenizer fits every model. English has about four bytes to a token and Chinese three or more, so this errs high.
const BYTES_PER_TOKEN = 3;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** The start of the text, within `tokens` and ending in a note of how much was left out. */
export function trimToTokens(
  text: string,
  tokens: number,
  note = `\n[Trimmed to fit the context. The whole was ${text.length} characters.]`,
): string {
  // The length spares a count of the bytes in megabytes of text.
  if (text.length <= tokens * BYTES_PER_TOKEN && estimateTokens(text) <= tokens) return text;
  const bytes = Math.floor(tokens) * BYTES_PER_TOKEN - note.length;
  if (bytes < 0) return "";
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read) + note;
}

/** Trims the longest texts, all to one length, until together they fit. Short ones stay whole. */
export function trimEvenly(texts: string[], tokens: number): string[] {
  const sizes = texts.map(estimateTokens).sort((a, b) => a - b);
  let left = tokens;
  for (const [place, size] of sizes.entries()) {
    const share = left / (sizes.length - place);
    if (size > share) return texts.map((text) => trimToTokens(text, share));
    left -= size;
  }
  return texts;
}
