import { z } from "zod";
import { createLinkCode, listLinks, removeLink } from "@/features/bots/server/links";
import { removeChannel } from "@/features/bots/server/remove-channel";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";
import { channelUseShape, chatLinkShape } from "../shapes/channels";
import { instant, nothing, pageOf } from "../shapes/common";

export const botRoutes: Route[] = [
  route("DELETE", "/channels/{id}", {
    name: "deleteChannel",
    summary: "Delete a channel",
    input: byIdSchema,
    output: channelUseShape.extend({ id: z.string() }),
    service: removeChannel,
  }),
  idempotentRoute("/chat-links/code", {
    name: "createLinkCode",
    summary: "Get a code that links a chat account to you",
    input: nothing,
    output: z.object({ code: z.string(), expiresAt: instant }),
    status: 201,
    service: createLinkCode,
  }),
  route("GET", "/chat-links", {
    name: "listChatLinks",
    summary: "List linked chat accounts",
    input: pageSchema,
    output: pageOf(chatLinkShape),
    service: listLinks,
  }),
  route("DELETE", "/chat-links/{id}", {
    name: "removeChatLink",
    summary: "Unlink a chat account",
    input: byIdSchema,
    output: chatLinkShape,
    service: removeLink,
  }),
];
