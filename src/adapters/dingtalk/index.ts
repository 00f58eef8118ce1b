import { z } from "zod";
import { defineAdapter, type Part } from "../adapter";
import { CallError, outcomeOf } from "../bot/calls";
import { stoppable } from "../bot/listening";
import { markdownOf } from "../dingtalk-webhook/message";
import { splitMessage, withinBytes } from "../text/split";
import { API_URL, type Config, callAsApp, configSchema, SLOW_DOWN_MS } from "./api";
import { DIRECT } from "./event";
import { guide } from "./guide";
import { listen } from "./stream";

const MAX_BYTES = 15_000;

const answer = z.object({
  processQueryKey: z.string().nullish(),
  invalidStaffIdList: z.array(z.string()).nullish(),
  flowControlledStaffIdList: z.array(z.string()).nullish(),
});

/** Never through a message's `sessionWebhook`, which has expired by the time that a task fires. */
async function send(config: Config, { content, to }: Part, signal: AbortSignal): Promise<void> {
  const message = { robotCode: config.robotCode ?? config.clientId, msgKey: "sampleMarkdown", msgParam: content };
  const userId = to.chatId?.slice(DIRECT.length) ?? to.userId;
  const request =
    to.chatId && !to.chatId.startsWith(DIRECT)
      ? { path: "/v1.0/robot/groupMessages/send", body: { ...message, openConversationId: to.chatId } }
      : { path: "/v1.0/robot/oToMessages/batchSend", body: { ...message, userIds: [userId] } };
  const receipt = await callAsApp(config, { ...request, answer }, signal);
  if (receipt.invalidStaffIdList?.length)
    throw new CallError({ status: "permanent", detail: "DingTalk knows no such user (invalidStaffIdList)." });
  if (receipt.flowControlledStaffIdList?.length) {
    const detail = "Too many messages to this user (flowControlledStaffIdList).";
    throw new CallError({ status: "retry", detail, afterMs: SLOW_DOWN_MS, affectsAll: true });
  }
  if (!receipt.processQueryKey)
    throw new CallError({ status: "unknown", detail: "DingTalk gave no receipt (processQueryKey)." });
}

export const dingtalk = defineAdapter({
  kind: "dingtalk",
  guide,
  fields: [
    { name: "clientId", type: "text", placeholder: "ding…" },
    { name: "clientSecret", type: "secret" },
    { name: "robotCode", type: "text", optional: true },
    { name: "apiUrl", type: "text", optional: true, placeholder: API_URL },
  ],
  config: configSchema,
  addressed: true,
  removesDuplicates: false,
  // DingTalk states a rate for a group only of its webhook bots: 20 a minute.
  gapMs: () => 3000,
  split: (message) =>
    splitMessage(message, { render: (page) => JSON.stringify(markdownOf(page)), fits: withinBytes(MAX_BYTES) }),
  send: (config, part, signal) => outcomeOf(send(config, part, signal)),
  inbound: { listen: stoppable(listen) },
});
