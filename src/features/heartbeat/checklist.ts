const INVISIBLE = /\p{Cf}/gu;
const COMMENTS = /<!--.*?(?:-->|$)/gs;
/** A heading, its underline, a rule, or a bullet or box with nothing after it. */
const SAYS_NOTHING = /^(#{1,6}(\s.*)?|[-=_*+\s]*|([-*+]|\d+[.)])\s*(\[[ x]?\])?)$/i;
const FENCE = /^(`{3,}|~{3,}) *[\w+-]*$/;
/** Front matter, and the comment that Markdown itself has. */
const UNSHOWN =
  /^---\n(?:(?:title|summary|description|read_when|tags):.*\n(?:[ \t]+.*\n|- .*\n)*)+---|^ *\[(?:\/\/|comment)\]: *(?:#|<>).*/gm;
const UNDERLINE = /^(={3,}|-{3,})$/;

/** Whether a heartbeat's checklist has nothing but headings, comments and blanks, in a code fence or out of one. */
export function isBlankChecklist(checklist: string): boolean {
  const lines = checklist
    .normalize("NFKC")
    .replace(/\r\n?/g, "\n")
    .replace(INVISIBLE, "")
    .replace(COMMENTS, "")
    .replace(UNSHOWN, "")
    .split("\n")
    .map((line) => line.replace(/^[>\s]+/, "").trim());
  const isHeading = (line: string, next = ""): boolean => UNDERLINE.test(next) && !/^([-*+]|\d+[.)])\s/.test(line);
  return lines.every((line, place) => SAYS_NOTHING.test(line) || FENCE.test(line) || isHeading(line, lines[place + 1]));
}
