import {
  attribute,
  childrenOf,
  type Element,
  elementsIn,
  isA,
  isElement,
  isNeverShown,
  namesOf,
  rawTextOf,
  startsHidden,
  textOf,
} from "@/server/html/tree";
import { isCookieNotice, isMain, isMenu, lengthOf } from "./boilerplate";

// What one element is to a page: content, what surrounds it, or a place that is kept for it.

/** About two sentences: as much as an empty page says of itself. */
export const LITTLE_TEXT = 200;
const MAX_SPLASH_TEXT = 40;

const LOADING =
  /^\W*(\p{L}{1,20}[:：] ?)?((now )?(loading|fetching)(,? [\p{L}, ]{1,30}(?=[.…]{2}|…)|[,.]+ please wait)?|please wait|just a moment|(数据|页面)?(正在|努力|拼命)?(加载|载入)(数据)?中?[,，]?(请稍[候后等])?|请稍[候后等])[\s.…。!！]*$/iu;
const NEEDS_SCRIPTS = /(enable|requires|turn on|启用|开启) ?javascript|javascript (is required|is disabled|enabled)/i;
const UNFILLED = /\{\{[^{}]{1,80}\}\}/;
const NO_VALUE = /^[\s\p{Sc}\p{Pd}.…?]*$/u;
const APP_ROOT = /^(_*(app|root|next|nuxt|gatsby|svelte)|(app|react|vue)[-_]?(root|app|mount|container))$/i;
const SURROUND =
  /(^|\s)(site-|page-)?(header|footer|nav|navbar|top-?bar|sidebar|copyright|legal|mini-?cart|cart-drawer)(\s|$)/i;
const WIDGET =
  /modal|portal|toast|overlay|dialog|popup|tooltip|chat|cookie|captcha|year|clock|time|updated|error|fb-root|disqus|comment|share|pager|pagina|clearfix|burger|preloader|\b(ads?|top|map|bg|dot|icon|msg|more|now|today)\b/i;
const HOLDER = /^(div|span|p|b|strong|em|output|section|main|ul|ol|table|tbody|td|dd|h[1-6]|canvas|\w+-[\w-]+)$/;
const INLINE = /^(span|b|strong|em|label|output)$/;
const BINDING = /^([xv]-(text|html)|ng-bind|data-bind|hx-get)$/;

/** Each element is asked about once for every element around it. */
function remembered(test: (element: Element) => boolean): (element: Element) => boolean {
  const known = new WeakMap<Element, boolean>();
  return (element) => {
    if (!known.has(element)) known.set(element, test(element));
    return known.get(element) === true;
  };
}

/** React sends the late parts of a page hidden, after their placeholders. */
export const isStreamed = (element: Element): boolean => /^S:\w+$/.test(attribute(element, "id") ?? "");

/** A wrapper may be named for the sidebar in it, or be hidden until the page has loaded. */
function wrapsTheContent(element: Element): boolean {
  const parts = elementsIn(element);
  const prose = parts.filter(({ tagName }) => tagName === "p").map((paragraph) => textOf(paragraph));
  const hasStory = parts.some(({ tagName }) => tagName === "h1") && lengthOf(prose.join("")) >= LITTLE_TEXT;
  return hasStory || parts.some(isMain) || isStreamed(element);
}

/** What surrounds the content on every page of a site. */
function isSurround(element: Element): boolean {
  const isByKind = isA(element, /^(header|footer|nav|aside|banner|contentinfo|navigation|complementary)$/);
  const isNamedMenu = /menu|nav|tabs/i.test(namesOf(element)) && isMenu(element);
  return isByKind || isNamedMenu || SURROUND.test(namesOf(element)) || isCookieNotice(element);
}

export const isAside = remembered((element) => {
  if (/^(html|body)$/.test(element.tagName)) return false;
  if (isNeverShown(element) || element.tagName === "noscript") return true;
  return (startsHidden(element) || isSurround(element)) && !wrapsTheContent(element);
});

/** The text of an element that holds no other, which is where a placeholder would be. */
export const leafText = (element: Element): string =>
  childrenOf(element).some((child) => isElement(child) && childrenOf(child).length > 0) ? "" : textOf(element);

export const isPlaceholder = remembered((element) => {
  if (/^(code|pre|button|option)$/.test(element.tagName)) return false;
  const text = leafText(element);
  // In a row, the bare word is a ship's or a job's status.
  if (element.tagName === "td" && /^\w+$/.test(text)) return false;
  const isShortAndPlain = text.length < LITTLE_TEXT && !/\d/.test(text);
  return LOADING.test(text) || UNFILLED.test(text) || (isShortAndPlain && NEEDS_SCRIPTS.test(text));
});

export const showsSomething = remembered((element): boolean => {
  if (element.tagName === "img") return !/\b(loading|loader|spinner)\.\w+$/i.test(attribute(element, "src") ?? "");
  if (isPlaceholder(element)) return false;
  return childrenOf(element).some((child) =>
    isElement(child)
      ? child.tagName !== "th" && !isAside(child) && showsSomething(child)
      : !NO_VALUE.test(rawTextOf(child)),
  );
});

/** Scripts fill these on many a page whose content is all there. */
export const isWidget = (element: Element): boolean => WIDGET.test(namesOf(element));

export const isEmpty = (element: Element): boolean =>
  HOLDER.test(element.tagName) && !isWidget(element) && !showsSomething(element);

/** Where an app would be, with no more than a logo or a few words, in any language, that trail off. */
export function isEmptyRoot(element: Element): boolean {
  if (!APP_ROOT.test(attribute(element, "id") ?? "") && !APP_ROOT.test(element.tagName)) {
    return isMain(element) && isEmpty(element);
  }
  const text = textOf(element, isAside);
  return isEmpty(element) || (text.length <= MAX_SPLASH_TEXT && /^$|^loading\b|(\.\.\.|…)$/i.test(text));
}

/** The empty places that stand for one value, each with the words before it: after a label, or bound to data. */
export function slotsAmong(elements: Element[]): Map<Element, string> {
  const slots = new Map<Element, string>();
  for (const parent of elements) {
    let label = "";
    for (const child of childrenOf(parent)) {
      if (isElement(child)) {
        // With neither an id nor a binding it is an icon, or a field that was left blank.
        const isTarget = INLINE.test(child.tagName) && attribute(child, "id") !== undefined;
        const isLabelled = /[:：\p{Sc}]$/u.test(label);
        const isBound = child.attrs.some(({ name }) => BINDING.test(name));
        if ((isBound || (isTarget && isLabelled)) && isEmpty(child)) slots.set(child, label);
        if (child.tagName === "script" && isLabelled) slots.set(child, label);
      }
      const text = isElement(child) ? (INLINE.test(child.tagName) ? leafText(child) : "") : textOf(child);
      if (text || isElement(child)) label = text;
    }
  }
  return slots;
}
