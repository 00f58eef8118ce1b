import { defineAdapter } from "../adapter";
import { signedUrlSchema } from "../group-webhook";
import { post } from "../http";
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
  split: ({ type, title, task = null, run = null, markdown }) => [
    JSON.stringify({ type, title, task, run, result: markdown }),
  ],
  send: ({ url, secret }, { id, content }, signal) =>
    post({ url, body: content, headers: headersFor(id, content, secret), secrets: [secret] }, signal, ({ status }) =>
      status >= 200 && status < 300 ? { status: "sent" } : undefined,
    ),
});
