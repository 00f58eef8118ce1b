import { asGrid } from "./tables";
import {
  attribute,
  childrenOf,
  type Element,
  isElement,
  isNeverShown,
  type Node,
  namesOf,
  oneLine,
  parseHtml,
  rawTextOf,
  startsHidden,
  textOf,
} from "./tree";

// Writes every piece of text that a page can show. An element that is not known here gives its children, so nothing
// depends on a guess at what matters.

/** What differs between text to read and text to compare. */
export type Style = {
  address(given: string, of: "link" | "picture"): string;
  hidden(text: string): string;
  /** For a time that is worded from the present, as in "3 hours ago". */
  age(words: string, instant: string): string;
  skips?(element: Element): boolean;
};

const PARAGRAPH =
  /^(p|section|article|header|footer|main|nav|aside|dl|figure|form|fieldset|details|dialog|address|hr)$/;
const LINE = /^(div|br|dt|dd|summary|legend|figcaption|caption|center|marquee|table|tr|td|th)$/;
const WITHIN_A_WORD = /^(b|i|u|em|strong|font|mark|sub|sup|wbr)$/;
const AGE = /\bago\b|just now|yesterday|today|前|刚刚|昨天|今天/i;
const STATUS_LIGHT = /status|state|health|indicator|\b(dot|light|led)\b/i;
const GAPS = [" ", "\n", "\n\n"];

const gapIn = (space: string): number => (space ? Math.min(space.split("\n").length, GAPS.length) - 1 : -1);

/** Where two parts meet, the wider of their gaps stands for both. */
function join(parts: string[]): string {
  let text = "";
  let gap = -1;
  for (const part of parts) {
    const core = part.trim();
    const start = core ? part.length - part.trimStart().length : part.length;
    gap = Math.max(gap, gapIn(part.slice(0, start)));
    if (!core) continue;
    text += (GAPS[gap] ?? "") + core;
    gap = gapIn(part.slice(start + core.length));
  }
  return text + (GAPS[gap] ?? "");
}

/** Changes a text, and keeps the space around it. */
function around(text: string, change: (core: string) => string): string {
  const core = text.trim();
  const start = text.length - text.trimStart().length;
  return core ? text.slice(0, start) + change(core) + text.slice(start + core.length) : text;
}

/** Styles set such neighbours apart, or a version and its date would read as one number. */
function standApart(left: Node | undefined, right: Node): boolean {
  if (!left || !isElement(left) || !isElement(right)) return false;
  if (WITHIN_A_WORD.test(left.tagName) || WITHIN_A_WORD.test(right.tagName)) return false;
  return left.tagName !== right.tagName || left.tagName !== "span" || namesOf(left) + namesOf(right) !== "";
}

function inside(node: Node, style: Style): string {
  const children = childrenOf(node).filter(({ nodeName }) => nodeName !== "#comment");
  const parts = children.map((child) => write(child, style));
  const isCut = (place: number): boolean =>
    /[\p{L}\p{N}%]/u.test(parts[place - 1]?.at(-1) ?? "") && /^[\p{L}\p{N}\p{Sc}]/u.test(parts[place] ?? "");
  return join(
    children.map((child, place) => (standApart(children[place - 1], child) && isCut(place) ? " " : "") + parts[place]),
  );
}

const labelOf = (element: Element): string | undefined =>
  attribute(element, "aria-label") || attribute(element, "title") || attribute(element, "alt");

const tag = (text: string | undefined): string => (text ? ` [${oneLine(text)}] ` : "");

/** An icon often holds all that a row has to say. */
function icon(element: Element): string {
  const classes = attribute(element, "class") ?? "";
  return tag(labelOf(element) ?? (STATUS_LIGHT.test(classes) ? `icon: ${classes}` : undefined));
}

function link(element: Element, style: Style): string {
  const shown = inside(element, style);
  // A list cuts a long title short, and keeps the whole of it here.
  const title = /(…|\.\.\.)$/.test(shown.trim()) && attribute(element, "title");
  const text = shown.trim() ? around(shown, (core) => (title ? `${core} (${title})` : core)) : labelOf(element);
  const href = attribute(element, "href");
  if (!text || !href || /^(#(?![/!])|javascript:|data:)/i.test(href)) return text ?? shown;
  const address = style.address(href, "link");
  return around(text, (core) => (core.includes("\n") ? `${core}\n[Link](${address})` : `[${core}](${address})`));
}

const isSpeck = (element: Element): boolean =>
  ["width", "height"].some((side) => /^[01](px)?$/.test(attribute(element, side) ?? ""));

function picture(element: Element, style: Style): string {
  const label = attribute(element, "alt") || labelOf(element);
  const source = attribute(element, "data-src") || attribute(element, "src");
  if (isSpeck(element)) return "";
  if (!source || source.startsWith("data:")) return tag(label);
  return ` ![${oneLine(label ?? "")}](${style.address(source, "picture")}) `;
}

function embedded(element: Element, style: Style): string {
  const page = attribute(element, "srcdoc");
  if (page) return `\n\n${inside(parseHtml(page), style)}\n\n`;
  const source = attribute(element, "src") ?? attribute(element, "data");
  if (!source || /^(about|data|javascript):/i.test(source) || isSpeck(element) || startsHidden(element)) return "";
  return `\n\n[Embedded: ${labelOf(element) ?? element.tagName}](${style.address(source, "link")})\n\n`;
}

function input(element: Element): string {
  const type = attribute(element, "type")?.toLowerCase();
  if (type === "hidden" || type === "password") return "";
  if (type === "checkbox" || type === "radio") return attribute(element, "checked") === undefined ? " [ ] " : " [x] ";
  return tag(attribute(element, "value"));
}

function control(element: Element, text: string): string {
  const states = ["selected", "disabled"].filter((state) => attribute(element, state) !== undefined);
  return text.trim() && tag([text, ...states.map((state) => `(${state})`)].join(" "));
}

function item(element: Element, style: Style): string {
  const text = inside(element, style).trim() || icon(element).trim();
  // Past eight levels, a line is indented no further.
  return text && `\n- ${text.replace(/\n+(?!\n| {16})/g, "\n  ")}\n`;
}

function numbered(list: Element, style: Style): string {
  const isItem = (node: Node): node is Element => node.nodeName === "li";
  const step = attribute(list, "reversed") === undefined ? 1 : -1;
  let number = (Number(attribute(list, "start")) || (step > 0 ? 1 : childrenOf(list).filter(isItem).length)) - step;
  const parts = childrenOf(list).map((child) => {
    const text = write(child, style);
    if (!isItem(child)) return text;
    number = Number(attribute(child, "value")) || number + step;
    return around(text, (core) => core.replace(/^-/, `${number}.`));
  });
  return `\n\n${join(parts)}\n\n`;
}

/** A server's list of files is such text, and has a long name whole only in its link. Code links to anchors. */
function preformatted(node: Node, style: Style): string {
  if (!isElement(node) || node.tagName === "br") return rawTextOf(node);
  if (isNeverShown(node)) return "";
  if (node.tagName === "a" && !attribute(node, "href")?.includes("#")) return link(node, style);
  const text = childrenOf(node)
    .map((child) => preformatted(child, style))
    .join("");
  return /^(div|p|li)$/.test(node.tagName) && !text.endsWith("\n") ? `${text}\n` : text;
}

function table(element: Element, style: Style): string {
  const grid = asGrid(element, (cell, row) => {
    const text = oneLine(toMarkdown(cell, style).replace(/\n+/g, " <br> "));
    return text && row && startsHidden(row) ? style.hidden(text) : text;
  });
  return `\n\n${grid ?? inside(element, style)}\n\n`;
}

function writeElement(element: Element, style: Style): string {
  const { tagName } = element;
  switch (tagName) {
    case "a":
      return link(element, style);
    case "img":
      return picture(element, style);
    case "iframe":
    case "frame":
    case "embed":
      return embedded(element, style);
    case "object":
    case "video":
    case "audio":
      return embedded(element, style) + inside(element, style);
    case "input":
      return input(element);
    case "progress":
    case "meter":
      return tag(attribute(element, "value")) + inside(element, style);
    case "button":
    case "option":
      return control(element, inside(element, style).trim() || (labelOf(element) ?? ""));
    case "optgroup":
      return join([` ${attribute(element, "label") ?? ""}: `, inside(element, style)]);
    case "pre":
    case "textarea":
      return textOf(element) && `\n\n\`\`\`\n${preformatted(element, style).trimEnd()}\n\`\`\`\n\n`;
    case "code":
      return around(inside(element, style), (core) => `\`${core}\``);
    case "li":
      return item(element, style);
    case "ol":
      return numbered(element, style);
    case "ul":
      return `\n\n${inside(element, style)}\n\n`;
    case "table":
      return table(element, style);
    case "blockquote":
      return `\n\n${around(inside(element, style), (core) => core.replace(/^/gm, "> "))}\n\n`;
    case "sup":
      return around(inside(element, style), (core) => `^${core}`);
    case "title":
    case "text":
      return ` ${inside(element, style)} `;
  }
  const shown = inside(element, style);
  const text = shown.trim() ? shown : shown + icon(element);
  const instant = attribute(element, "datetime");
  if (instant && !/^(ins|del)$/.test(tagName) && AGE.test(text))
    return around(text, (words) => style.age(words, instant));
  if (/^h[1-6]$/.test(tagName)) return text.trim() && `\n\n${"#".repeat(Number(tagName[1]))} ${oneLine(text)}\n\n`;
  // An old price would otherwise pass for the present one.
  if (/^(s|del|strike)$/.test(tagName) || attribute(element, "style")?.includes("line-through")) {
    return ` ${around(text, (core) => `~~${core}~~`)} `;
  }
  if (PARAGRAPH.test(tagName)) return `\n\n${text}\n\n`;
  return LINE.test(tagName) ? `\n${text}\n` : text;
}

function write(node: Node, style: Style): string {
  if ("value" in node) return node.value.replace(/\s+/g, " ");
  if (!isElement(node)) return inside(node, style);
  if (isNeverShown(node) || style.skips?.(node)) return "";
  const text = writeElement(node, style);
  // Some pages hide all of themselves until they have loaded.
  return startsHidden(node) && !/^(html|body)$/.test(node.tagName) ? around(text, style.hidden) : text;
}

export const toMarkdown = (node: Node, style: Style): string => write(node, style).trim();
