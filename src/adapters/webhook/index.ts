import { defineAdapter } from "../adapter";
import { MB } from "../files";
import { signedUrlSchema } from "../group-webhook";
import { post } from "../http";
import { withAttachments } from "./body";
import { guide } from "./guide";
import { headersFor } from "./sign";

export const webhook = defineAdapter({
  kind: "webhook",
  guide,
  fields: [
    { name: "url", type: "secret", placeholder: "https://example.com/hooks/carillon" },
    { name: "secret", type: "secret", optional: true, placeholder: "whsec_…" },
  ],
  config: signedUrlSchema,
  addressed: false,
  // The standard has the receiver drop a `webhook-id` that it has seen.
  removesDuplicates: true,
  isReadByProgram: true,
  gapMs: () => 0,
  split: ({ type, title, task = null, run = null, markdown, footer }) => [
    JSON.stringify({ type, title, task, run, result: markdown, notice: footer }),
  ],
  fileLimits: { maxBytes: 25 * MB },
  async send({ url, secret }, { id, content, files = [] }, signal) {
    const body = await withAttachments(content, files);
    const headers = await headersFor(id, body, secret);
    // With files, a lost connection would be taken for a refusal of them.
    const isRepeatable = files.length === 0;
    return post({ url, body, headers, secrets: [secret], isRepeatable }, signal, ({ status }) =>
      status >= 200 && status < 300 ? { status: "sent" } : undefined,
    );
  },
});
