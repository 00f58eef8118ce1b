// Words that several tools say to the model.

const MAX_NAMED = 5;

export const named = (paths: string[]): string =>
  paths.slice(0, MAX_NAMED).join(", ") + (paths.length > MAX_NAMED ? " and others" : "");

export const HOW_TO_CONVERT =
  "In the shell, iconv -f ITS_ENCODING -t UTF-8 converts text, as from GB18030, BIG5, SHIFT_JIS, WINDOWS-1252 or UTF-16.";

export function onReplacing(uploads: string[]): string {
  if (uploads.length === 0) return "";
  return `[This changed what a person uploaded: ${named(uploads)}. They can restore it in the Files tab.]`;
}

export function withPartNote(text: string, part: number, parts: number, isCutInside = false): string {
  if (parts === 1) return text;
  const cut = isCutInside ? " It ends inside a line or value that is longer than a part." : "";
  return `${text}\n[Part ${part} of ${parts}.${cut}${part < parts ? ` Ask for part ${part + 1} to go on.` : ""}]`;
}
