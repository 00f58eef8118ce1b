import { type DefaultTreeAdapterTypes, parse } from "parse5";

export type Node = DefaultTreeAdapterTypes.Node;
export type Element = DefaultTreeAdapterTypes.Element;

/** The only elements whose text no reader is ever shown. */
const NEVER_SHOWN = /^(head|script|style|template|datalist|noframes|noembed|defs|metadata)$/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** As a browser with scripts switched off would. */
export const parseHtml = (html: string): Node => parse(html, { scriptingEnabled: false });

export const isElement = (node: Node): node is Element => "tagName" in node;

export function attribute({ attrs }: Element, name: string): string | undefined {
  return attrs.find((given) => given.name === name)?.value.trim();
}

/** What a page's author calls the element. */
export const namesOf = (element: Element): string =>
  `${attribute(element, "id") ?? ""} ${attribute(element, "class") ?? ""}`.trim();

/** A template with a shadow root is drawn where it stands. */
export function isNeverShown(element: Element): boolean {
  return NEVER_SHOWN.test(element.tagName) && attribute(element, "shadowrootmode") === undefined;
}

/** A tab or a switch may still show it. */
export function startsHidden(element: Element): boolean {
  return attribute(element, "hidden") !== undefined || HIDING_STYLE.test(attribute(element, "style") ?? "");
}

export function childrenOf(node: Node): Node[] {
  if ("content" in node) return isNeverShown(node) ? [] : node.content.childNodes;
  return "childNodes" in node ? node.childNodes : [];
}

/** In the page's order. `skips` leaves an element out with all that it holds. */
export function elementsIn(root: Node, skips?: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of childrenOf(root)) {
    if (!isElement(child) || skips?.(child)) continue;
    found.push(child);
    elementsIn(child, skips, found);
  }
  return found;
}

export function rawTextOf(node: Node, skips?: (element: Element) => boolean): string {
  if ("value" in node) return node.value;
  if (node.nodeName === "br") return "\n";
  return childrenOf(node)
    .map((child) => (isElement(child) && (isNeverShown(child) || skips?.(child)) ? "" : rawTextOf(child, skips)))
    .join("");
}

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export const textOf = (node: Node, skips?: (element: Element) => boolean): string => oneLine(rawTextOf(node, skips));

/** By its tag, or by the role that it is given. */
export function isA(element: Element, kinds: RegExp): boolean {
  return kinds.test(element.tagName) || kinds.test(attribute(element, "role") ?? "");
}
