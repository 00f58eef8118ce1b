import { PLAIN } from "../text/dialects";
import { GAP } from "../text/escape";
import { type Dialect, render } from "../text/render";
import type { Format } from "../text/split";

const MAX_CHARACTERS = 4096;
/** Past this, Telegram drops the formatting, and with it the addresses of links. */
const MAX_ENTITIES = 100;
/** Links' addresses don't count as characters, but have a limit that Telegram doesn't state. */
const MAX_WITH_MARKUP = 8192;

const escapeHtml = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const TELEGRAM: Dialect = {
  ...PLAIN,
  // Telegram finds @names in any text but code. A mail address is left whole.
  text: (text) => escapeHtml(text).replace(/(?<![a-z\d])@/gi, `@${GAP}`),
  strong: (inner) => `<b>${inner}</b>`,
  emphasis: (inner) => `<i>${inner}</i>`,
  delete: (inner) => `<s>${inner}</s>`,
  heading: (inner) => `<b>${inner}</b>`,
  inlineCode: (value) => `<code>${escapeHtml(value)}</code>`,
  code: (value, language) =>
    `<pre>${language ? `<code class="language-${language}">${escapeHtml(value)}</code>` : escapeHtml(value)}</pre>`,
  // A link can hold no code, nor a quote another quote.
  link: (inner, url) => `<a href="${escapeHtml(url)}">${inner.replace(/<\/?code>/g, "")}</a>`,
  quote: (inner) => `<blockquote>${inner.replace(/<\/?blockquote>/g, "")}</blockquote>`,
};

export const HTML: Format = {
  render: (page) => render(page, TELEGRAM),
  fits: (html) =>
    html.length <= MAX_WITH_MARKUP &&
    html.replace(/<[^>]*>/g, "").replace(/&\w+;/g, "&").length <= MAX_CHARACTERS &&
    html.split("</").length - 1 <= MAX_ENTITIES,
};
