import { attribute, type Element, namesOf, rawTextOf } from "@/server/html/tree";

/** What a page's scripts may do to it, as far as their source shows. */
export type Scripts = {
  /** Whether any of them could put content in the page. */
  mayWrite: boolean;
  fetches: boolean;
  mention(element: Element): boolean;
  /** The data that the page gives them, and the source of those that mention one of these elements by its id. */
  sourcesFor(elements: Element[]): string[];
};

const COUNTER = /googletagmanager|analytics|plausible|matomo|umami|cloudflareinsights|hm\.baidu|cnzz/i;
const WRITES =
  /inner(HTML|Text)|outerHTML|textContent|insertAdjacent|createElement|location\b|import\b|new Vue|\.(write(ln)?|append\w*|replace\w+|html|text|render|mount) ?\(/;
const FETCHES = /\b(fetch|ajax|getJSON|axios|XMLHttpRequest|WebSocket|EventSource)\b|\$\.(get|post)\b|\.load\(["']/;
const MENTION = /(?<=["'`][#.]?)[\w-]+(?=["'` ])|\b\w+(?=\.(?:inner[HT]|textContent))/g;

const typeOf = (script: Element): string => attribute(script, "type") ?? "";

export function scriptsAmong(elements: Element[]): Scripts {
  const all = elements.filter(({ tagName }) => tagName === "script");
  const code = all.filter((script) => /^$|module|script/i.test(typeOf(script)));
  const source = code.map((script) => rawTextOf(script)).join("\n");
  const mentioned = new Set(source.match(MENTION));
  const fetches = FETCHES.test(source);
  const loadsCode = code.some((script) => attribute(script, "src") && !COUNTER.test(attribute(script, "src") ?? ""));
  return {
    mayWrite: loadsCode || fetches || WRITES.test(source),
    fetches,
    mention: (element) =>
      namesOf(element)
        .split(/\s+/)
        .some((name) => mentioned.has(name)),
    sourcesFor(holders) {
      const ids = holders.flatMap((holder) => attribute(holder, "id") ?? []).filter((id) => mentioned.has(id));
      return all
        .filter((script) => /json/i.test(typeOf(script)) || ids.some((id) => rawTextOf(script).includes(id)))
        .map((script) => rawTextOf(script));
    },
  };
}
