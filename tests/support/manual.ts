import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Nodes } from "mdast";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { root } from "./programs";

/** Paths from the repository's root. */
export const pages = ["README.md", "CHANGELOG.md"].concat(
  readdirSync(path.join(root, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => path.join("docs", name)),
);

const parser = unified().use(remarkParse).use(remarkGfm);

/** A page's Markdown nodes of the given types, in reading order. */
export function nodesOf<Type extends Nodes["type"]>(page: string, ...types: Type[]) {
  const flatten = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(flatten) : [])];
  const nodes = flatten(parser.parse(readFileSync(path.join(root, page), "utf8")));
  return nodes.filter((node): node is Extract<Nodes, { type: Type }> => types.includes(node.type as Type));
}
