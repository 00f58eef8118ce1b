import { z } from "zod";
import { defineAdapter, type Part, type SendOutcome } from "../adapter";
import { outcomeOf } from "../bot/calls";
import { stoppable } from "../bot/listening";
import { splitMessage } from "../text/split";
import { API_URL, type Config, callApi, configSchema, MODES } from "./api";
import { guide } from "./guide";
import { HTML } from "./html";
import { listen, receive } from "./inbound";

const answer = z.object({ message_id: z.number() });

async function send(config: Config, { content, to }: Part, signal: AbortSignal): Promise<SendOutcome> {
  let movedTo: number | undefined;
  const onMoved = (chatId: number): void => {
    movedTo = chatId;
  };
  const sendTo = (chatId: string | number | undefined): Promise<SendOutcome> => {
    // A preview would fetch any address that a model was tricked into writing.
    const body = { chat_id: chatId, text: content, parse_mode: "HTML", link_preview_options: { is_disabled: true } };
    return outcomeOf(callApi(config, { method: "sendMessage", body, answer, onMoved }, signal));
  };
  const outcome = await sendTo(to.chatId ?? to.userId);
  return movedTo ? sendTo(movedTo) : outcome;
}

export const telegram = defineAdapter({
  kind: "telegram",
  guide,
  fields: [
    { name: "mode", type: "choice", options: [...MODES] },
    { name: "botToken", type: "secret", placeholder: "123456:ABC…" },
    { name: "apiUrl", type: "text", optional: true, placeholder: API_URL },
  ],
  config: configSchema,
  addressed: true,
  removesDuplicates: false,
  // A group's id is negative, or its @name.
  gapMs: ({ chatId = "" }) => (/^[-@]/.test(chatId) ? 3000 : 1000),
  split: (message) => splitMessage(message, HTML),
  send,
  inbound: { listen: stoppable(listen), receive },
});
