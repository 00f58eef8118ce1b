import { escapeMarks, GAP } from "./escape";
import type { Dialect } from "./render";

/** A run of backticks longer than any in `value`. */
function fenceFor(value: string, least: number): string {
  const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

/** Markdown as most chat services read it: no tables, and only three backticks to a fence. */
export const MARKDOWN: Dialect = {
  // A gap stops a tag even where a backslash is not understood.
  text: (text) => escapeMarks(text).replace(/<(?=\S|$)/g, `<${GAP}`),
  strong: (inner) => `**${inner}**`,
  emphasis: (inner) => `*${inner}*`,
  delete: (inner) => `~~${inner}~~`,
  inlineCode(value) {
    const spaced = value.replace(/`(?=`)/g, `\`${GAP}`);
    const fence = fenceFor(spaced, 1);
    return fence.length > 1 ? `${fence} ${spaced} ${fence}` : fence + spaced + fence;
  },
  code: (value, language) => `\`\`\`${language}\n${value.replace(/``(?=`)/g, `\`\`${GAP}`)}\n\`\`\``,
  link: (inner, url) => `[${inner}](${url})`,
  heading: (inner, depth) => `${"#".repeat(depth)} ${inner}`,
  quote: (inner) => `> ${inner.replaceAll("\n", "\n> ")}`,
  bullet: "-",
  rule: "---",
  newline: "  \n",
};

/** For a dialect's `table`, where the service draws tables. */
export function pipeTable([header = [], ...rows]: string[][]): string {
  const width = Math.max(header.length, ...rows.map((cells) => cells.length));
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replace(/\\?\|/g, "\\|")).join(" | ")} |`;
  const top = Array.from({ length: width }, (_, index) => header[index] ?? "");
  return [top, top.map(() => "---"), ...rows].map(line).join("\n");
}

const same = (text: string): string => text;

/** No markup at all. */
export const PLAIN: Dialect = {
  text: same,
  strong: same,
  emphasis: same,
  delete: (inner) => `~${inner}~`,
  inlineCode: same,
  code: same,
  link: (inner, url, isBare) => (isBare ? inner : `${inner} (${url})`),
  heading: same,
  quote: MARKDOWN.quote,
  bullet: "•",
  rule: "———",
  newline: "\n",
};
