import { z } from "zod";
import type { Accept, Listening } from "../adapter";
import { readJson } from "../bot/calls";
import { holdSocket, type Socket } from "../bot/socket";
import { type Config, callApi } from "./api";
import { readDeparture, readMessage } from "./event";

const BOT_MESSAGES = "/v1.0/im/bot/messages/get";
// Events can be chosen only in the developer console.
const SUBSCRIPTIONS = [
  { type: "CALLBACK", topic: BOT_MESSAGES },
  { type: "EVENT", topic: "*" },
];

const gatewaySchema = z.object({ endpoint: z.string(), ticket: z.string() });
const pushSchema = z.object({
  type: z.string().optional(),
  headers: z.object({ topic: z.string(), messageId: z.string(), eventId: z.string(), eventType: z.string() }).partial(),
  data: z.string().default(""),
});

function handle({ type, headers, data }: z.infer<typeof pushSchema>, socket: Socket, accept: Accept): void {
  const answer = (body: string): void => {
    const echo = { messageId: headers.messageId, contentType: "application/json" };
    socket.send(JSON.stringify({ code: 200, message: "OK", headers: echo, data: body }));
  };
  if (headers.topic === "ping") answer(data);
  if (headers.topic === "disconnect") socket.finish();
  const isMessage = headers.topic === BOT_MESSAGES;
  if (!isMessage && type !== "EVENT") return;
  socket.queue(async () => {
    const event = isMessage ? readMessage(data) : readDeparture(headers, data);
    if (event) await accept(event);
    answer(JSON.stringify(isMessage ? { response: null } : { status: "SUCCESS" }));
  });
}

export async function listen(config: Config, { accept, onConnected, signal }: Listening): Promise<void> {
  const { clientId, clientSecret } = config;
  const body = { clientId, clientSecret, subscriptions: SUBSCRIPTIONS };
  const opening = { path: "/v1.0/gateway/connections/open", body, answer: gatewaySchema };
  const { endpoint, ticket } = await callApi(config, opening, signal);
  await holdSocket(`${endpoint}?${new URLSearchParams({ ticket })}`, {
    signal,
    onOpen: () => onConnected(),
    onMessage(data, socket) {
      const push = readJson(pushSchema, data.toString());
      if (push) handle(push, socket, accept);
    },
  });
}
