import { createHash } from "node:crypto";
import { z } from "zod";
import { defineAdapter, type Part } from "../adapter";
import { outcomeOf } from "../bot/calls";
import { stoppable } from "../bot/listening";
import { cardOf } from "../feishu-webhook/card";
import { splitMessage } from "../text/split";
import { type Config, callAsApp, configSchema, SERVICES } from "./api";
import { listen } from "./connection";
import { guide } from "./guide";

// The limit is 30 KB for the whole request, and Feishu warns that a card grows on its side.
const MAX_BYTES = 24_000;

const answer = z.object({ data: z.object({ message_id: z.string() }) });

function idTypeOf(userId = ""): string {
  if (userId.includes("@")) return "email";
  return userId.startsWith("ou_") ? "open_id" : userId.startsWith("on_") ? "union_id" : "user_id";
}

function send(config: Config, { id, content, to }: Part, signal: AbortSignal): Promise<unknown> {
  const path = `/open-apis/im/v1/messages?receive_id_type=${to.chatId ? "chat_id" : idTypeOf(to.userId)}`;
  // It may have 50 characters at most.
  const uuid = createHash("sha256").update(id).digest("hex").slice(0, 40);
  const body = { receive_id: to.chatId ?? to.userId, msg_type: "interactive", content, uuid };
  return callAsApp(config, { path, body, answer }, signal);
}

export const feishu = defineAdapter({
  kind: "feishu",
  guide,
  fields: [
    { name: "service", type: "choice", options: [...SERVICES] },
    { name: "appId", type: "text", placeholder: "cli_…" },
    { name: "appSecret", type: "secret" },
    { name: "apiUrl", type: "text", optional: true },
  ],
  config: configSchema,
  addressed: true,
  removesDuplicates: true,
  // Every bot in a group shares its five messages a second.
  gapMs: () => 250,
  split: (message) =>
    splitMessage(message, {
      render: (page) => JSON.stringify(cardOf(page)),
      // The card is a string inside the request, and so is escaped twice.
      fits: (card) => Buffer.byteLength(JSON.stringify(card)) <= MAX_BYTES,
    }),
  send: (config, part, signal) => outcomeOf(send(config, part, signal)),
  inbound: { listen: stoppable(listen) },
});
