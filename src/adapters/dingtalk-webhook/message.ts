import { MARKDOWN, PLAIN } from "../text/dialects";
import { type Page, render } from "../text/render";

const PREVIEW_LENGTH = 60;

/** A Markdown message. DingTalk requires a title, which it shows only in the list of chats. */
export function markdownOf(page: Page): { title: string; text: string } {
  const opening = page.heading ? [] : page.body.children.slice(0, 1);
  const preview = render({ ...page, body: { type: "root", children: opening } }, PLAIN).slice(0, 2 * PREVIEW_LENGTH);
  const title = [...preview].slice(0, PREVIEW_LENGTH).join("").replace(/\s+/g, " ").trim();
  return { title: title || "Carillon", text: render(page, MARKDOWN) };
}
