import type { Nodes, Root } from "mdast";

/** How good a place is to end a part. Higher is better. */
export const BREAKS = { block: 4, line: 3, sentence: 2, word: 1 } as const;

/** A node, and where it lies when the tree's characters are counted from the start. */
type Span = { node: Nodes; from: number; to: number; children: Span[] };

export type Measured = {
  length: number;
  /** The tree's characters, with a space for whatever has none. */
  characters: string;
  /** The quality of the break before each character, where it has one. */
  breaks: Map<number, number>;
  /** What lies between two places, inside the same lists, quotes, fences and marks. */
  slice(from: number, to: number): Root;
};

const LINES = new Set(["listItem", "tableRow"]);
const BLOCKS = new Set(["paragraph", "code", "list", "table", "blockquote", "thematicBreak", "heading"]);
const PAUSES = /(\n)|([。！？；]|[.!?] )|[ ，、]/g;

/** The first of `spans` that ends after `place`. */
function firstAfter(spans: Span[], place: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.to ?? 0) > place) high = middle;
    else low = middle + 1;
  }
  return low;
}

function cut(span: Span, from: number, to: number): Nodes {
  const { node } = span;
  if (from <= span.from && span.to <= to) return node;
  if ("value" in node) return { ...node, value: node.value.slice(Math.max(from - span.from, 0), to - span.from) };
  const first = firstAfter(span.children, from);
  const kept = span.children.slice(first, firstAfter(span.children, to - 1) + 1);
  const children = kept.map((child) => cut(child, from, to));
  if (node.type === "list") return { ...node, start: (node.start ?? 1) + first, children } as Nodes;
  if (node.type === "table" && first > 0) children.unshift(...node.children.slice(0, 1));
  if (node.type === "tableRow") children.unshift(...Array(first).fill({ type: "tableCell", children: [] }));
  return { ...node, children } as Nodes;
}

export function measure(tree: Root): Measured {
  const breaks = new Map<number, number>();
  const pieces: string[] = [];
  let length = 0;
  const allow = (place: number, quality: number): void => {
    breaks.set(place, Math.max(quality, breaks.get(place) ?? 0));
  };
  const visit = (node: Nodes, previous?: Nodes): Span => {
    const from = length;
    // A heading stays with what it introduces.
    const isFree = previous && previous.type !== "heading";
    if (isFree && BLOCKS.has(node.type)) allow(from, BREAKS.block);
    if (isFree && LINES.has(node.type)) allow(from, BREAKS.line);
    const nodes: Nodes[] = "children" in node ? node.children : [];
    const children = nodes.map((child, index) => visit(child, nodes[index - 1]));
    if (children.length === 0) {
      const value = "value" in node ? node.value : "";
      for (const { 0: pause, 1: line, 2: sentence, index } of value.matchAll(PAUSES)) {
        allow(from + index + pause.length, line ? BREAKS.line : sentence ? BREAKS.sentence : BREAKS.word);
      }
      pieces.push(value || " ");
      length += value.length || 1;
    }
    return { node, from, to: length, children };
  };
  const root = visit(tree);
  return { length, characters: pieces.join(""), breaks, slice: (from, to) => cut(root, from, to) as Root };
}
