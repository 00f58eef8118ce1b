/** Has no width, and stops the characters on either side from being read together. */
export const GAP = "\u200B";

const MARKS = /[\\`*~[\]|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w{1,32};)/gu;
const BLOCK_START = /^([ \t]*)(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[>=]|#{1,6}(?:\s|$)|[-+](?:[-\s:]|$)|:-))/gm;

/** Puts a backslash before what Markdown would act on, apart from `<`, and before little else. */
export function escapeMarks(text: string): string {
  return text.replace(MARKS, "\\$&").replace(BLOCK_START, "$1$2\\");
}

/** For someone's own words inside a message's Markdown, so that they are shown as written. */
export function escapeMarkdown(text: string): string {
  return (
    escapeMarks(text)
      .replaceAll("<", "\\<")
      // A bare address would take the backslashes in as part of itself.
      .replace(/(?<=https?)(?=:\/\/)|(?<=www)(?=\.)/gi, "\\")
      // An indent would start a code block.
      .replace(/^[ \t]+/gm, (indent) => "\u00A0".repeat(indent.length))
  );
}

const MENTION =
  /<(?=[@#]|!(?:channel|here|everyone|group|subteam)|\/?(?:at|person)\b)|@(?=(?:everyone|here|channel|all)\b|所有人)/gi;

/** Breaks every service's way to call people, and looks the same. `render` does this itself. */
export function defuseMentions(text: string): string {
  return text.replace(MENTION, `$&${GAP}`);
}
