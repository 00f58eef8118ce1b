import { type Element, elementsIn, isA, isNeverShown, type Node, namesOf, textOf } from "@/server/html/tree";

// The two kinds of things that may be left out of a page. Each is known by what it holds as well as by its name.

const MAX_LABEL_CHARS = 30;
const MAX_COOKIE_NOTICE_CHARS = 800;

export const isMain = (element: Element): boolean => isA(element, /^main$/);

/** Chinese says in one character what takes about three letters. */
export const lengthOf = (text: string): number => Buffer.byteLength(text);

/** Nothing but links with short names. A digit may be a version, a date or a price, and so makes it content. */
export function isMenu(element: Element): boolean {
  const isChoice = ({ tagName }: Element): boolean => tagName === "a" || tagName === "button";
  if (/[\p{L}\p{N}]/u.test(textOf(element, isChoice))) return false;
  const labels = elementsIn(element)
    .filter(isChoice)
    .map((choice) => textOf(choice));
  return labels.length > 1 && labels.every((label) => lengthOf(label) <= MAX_LABEL_CHARS && !/\p{N}/u.test(label));
}

export function isCookieNotice(element: Element): boolean {
  if (!/cookie|consent|gdpr/i.test(namesOf(element))) return false;
  const text = textOf(element);
  const parts = elementsIn(element);
  return (
    text.length <= MAX_COOKIE_NOTICE_CHARS &&
    /cookie/i.test(text) &&
    /accept|agree|allow|got it|\bok\b|we use|uses cookies|同意|接受|使用/i.test(text) &&
    !parts.some((part) => isA(part, /^(main|article|h1|table)$/))
  );
}

/** Never anything in the main region or in an article. */
export function boilerplateOf(document: Node): Map<Element, "menus" | "a cookie notice"> {
  const found = new Map<Element, "menus" | "a cookie notice">();
  elementsIn(document, (element) => {
    if (isNeverShown(element) || isMain(element) || isA(element, /^article$/)) return true;
    if (isA(element, /^(nav|navigation|menubar)$/) && isMenu(element)) found.set(element, "menus");
    else if (!/^(html|body)$/.test(element.tagName) && isCookieNotice(element)) found.set(element, "a cookie notice");
    return found.has(element);
  });
  return found;
}
