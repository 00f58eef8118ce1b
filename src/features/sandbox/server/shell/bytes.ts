// The interpreter keeps everything in strings. So that a string can hold any bytes, one that isn't part of a UTF-8
// character becomes a *stray*: a lone surrogate from U+DB80 to U+DBFF, which no decoded text contains. Python's
// "surrogateescape" does the same with low surrogates, but those are also the second halves of emoji.
import { isUtf8 } from "node:buffer";

const STRAY_OFFSET = 0xdb00;
const STRAY = /[\udb80-\udbff]/u;

export const hasStrays = (text: string): boolean => !text.isWellFormed() && STRAY.test(text);

/** The string for one byte. */
export const fromByte = (byte: number): string =>
  String.fromCharCode(byte & 0x80 ? STRAY_OFFSET + (byte & 0xff) : byte & 0x7f);

/** How long the UTF-8 character at `at` is, or 0 if none starts there. */
function characterBytes(bytes: Uint8Array, at: number): number {
  const [lead = 0, second = 0] = [bytes[at], bytes[at + 1]];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  // These would be an overlong form, a surrogate, or past U+10FFFF.
  if (second < (lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80)) return 0;
  if (second > (lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf)) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (let next = 2; next < length; next += 1) if ((bytes[at + next] ?? 0) >> 6 !== 0b10) return 0;
  return length;
}

/** `toBytes` gives back exactly these bytes, a byte order mark included. */
export function fromBytes(content: Uint8Array): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  if (isUtf8(bytes)) return bytes.toString();
  const units = Buffer.allocUnsafe(bytes.length * 2);
  let end = 0;
  for (let at = 0; at < bytes.length; ) {
    const length = characterBytes(bytes, at);
    if (length > 1) end += units.write(bytes.toString("utf8", at, at + length), end, "utf16le");
    else end = units.writeUInt16LE((bytes[at] ?? 0) + (length === 0 ? STRAY_OFFSET : 0), end);
    at += length || 1;
  }
  return units.toString("utf16le", 0, end);
}

/** Thrown for half an emoji, which is what a command leaves if it counts in UTF-16. No bytes stand for that. */
class HalfCharacterError extends Error {
  override message = "EILSEQ: a character was cut in half";
}

export function toBytes(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(Buffer.byteLength(text));
  let end = 0;
  for (let at = 0; at < text.length; at += 1) {
    const code = text.codePointAt(at) ?? 0;
    if (code < 0x80 || (code >= 0xdb80 && code <= 0xdbff)) bytes[end++] = code & 0xff;
    else if (code >= 0xd800 && code <= 0xdfff) throw new HalfCharacterError();
    else end += bytes.write(String.fromCodePoint(code), end);
    if (code > 0xffff) at += 1;
  }
  return bytes.subarray(0, end);
}

/** The same bytes with each as a character of its own, as the C locale has them. */
export function splitBytes(text: string): string {
  return straysFor(toBytes(text).toString("latin1"));
}

/** From a string of one Latin-1 character for each byte. */
export function straysFor(latin1: string): string {
  const units = Buffer.from(latin1, "utf16le");
  for (let at = 0; at < units.length; at += 2) {
    if (units[at + 1] === 0 && (units[at] ?? 0) >= 0x80) units[at + 1] = STRAY_OFFSET >> 8;
  }
  return units.toString("utf16le");
}

/** The same bytes, with strays that together make a character as that character. */
export function joinBytes(text: string): string {
  if (text.isWellFormed()) return text;
  try {
    return fromBytes(toBytes(text));
  } catch {
    // Half a character stays as it is, to be refused if it is ever written.
    return text;
  }
}

/** The order of the C locale, which is that of the bytes. */
export function compareBytes(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at += 1;
  if (at === a.length || at === b.length) return a.length - b.length;
  const [first, second] = [a.charCodeAt(at), b.charCodeAt(at)];
  return first < 0xd800 && second < 0xd800 ? first - second : Buffer.compare(toBytes(a), toBytes(b));
}
