import { MARKDOWN } from "../text/dialects";
import { defuseMentions, escapeMarks } from "../text/escape";
import { type Dialect, type Page, render } from "../text/render";

const entity = (character: string): string => `&#${character.charCodeAt(0)};`;

// Tables stay lines of text, because Feishu refuses a card that has more than a few.
const CARD_MARKDOWN: Dialect = {
  ...MARKDOWN,
  // Feishu escapes with entities, not backslashes.
  text: (text) => escapeMarks(text).replace(/\\(.)|</g, (whole, escaped) => entity(escaped ?? whole)),
};

/** A card in Feishu's JSON 2.0, for a message of type `interactive`. */
export function cardOf({ heading, body }: Page): object {
  const content = render({ heading: null, body }, CARD_MARKDOWN);
  return {
    schema: "2.0",
    header: heading ? { title: { tag: "plain_text", content: defuseMentions(heading) } } : undefined,
    body: { elements: [{ tag: "markdown", content }] },
  };
}
