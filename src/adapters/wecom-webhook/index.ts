import { z } from "zod";
import { defineAdapter } from "../adapter";
import { judgeCode, urlSchema } from "../group-webhook";
import { post } from "../http";
import { MARKDOWN, pipeTable } from "../text/dialects";
import { type Dialect, render } from "../text/render";
import { splitMessage, withinBytes } from "../text/split";
import { guide } from "./guide";

const MAX_CONTENT_BYTES = 4096;
/** Busy, too many in a minute, and too many at once. */
const RETRYABLE = { [-1]: undefined, 45009: 60_000, 45033: undefined };
const WITH_TABLES: Dialect = { ...MARKDOWN, table: pipeTable };

export const wecomWebhook = defineAdapter({
  kind: "wecom_webhook",
  guide,
  fields: [{ name: "url", type: "secret", placeholder: "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=…" }],
  config: z.strictObject({ url: urlSchema }),
  addressed: false,
  removesDuplicates: false,
  gapMs: () => 3200,
  drawsTables: true,
  split: (message) =>
    splitMessage(message, { render: (page) => render(page, WITH_TABLES), fits: withinBytes(MAX_CONTENT_BYTES) }),
  send({ url }, { content }, signal) {
    // Unlike the first version, this one has tables and cannot mention anyone.
    const body = JSON.stringify({ msgtype: "markdown_v2", markdown_v2: { content } });
    return post({ url, body }, signal, (reply) =>
      judgeCode(reply, { code: reply.json.errcode, words: reply.json.errmsg }, RETRYABLE),
    );
  },
});
