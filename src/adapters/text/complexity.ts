import type { Nodes } from "mdast";

const MAX_MARKS = 5000;
const PARAGRAPH_END = /\n(?=[ \t]*\n| {0,3}[-+*] +\S)/;
const DEEP_LINE = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){40}/m;

/** The parser's time grows with the square of a paragraph's marks and of a line's nesting, and it blocks the server. */
export function isTooComplex(markdown: string): boolean {
  const counts = markdown.split(PARAGRAPH_END).map((paragraph) => paragraph.match(/[*_~[\]]/g)?.length ?? 0);
  return DEEP_LINE.test(markdown) || counts.reduce((sum, count) => sum + count ** 2, 0) > MAX_MARKS ** 2;
}

export function isDeeperThan(depth: number, node: Nodes): boolean {
  return depth < 0 || ("children" in node && node.children.some((child) => isDeeperThan(depth - 1, child)));
}
