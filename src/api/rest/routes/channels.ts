import {
  channelKindSchema,
  channelUseSchema,
  channelViewSchema,
  deletedChannelSchema,
  deliveryViewSchema,
  newChannelSchema,
  pendingCountSchema,
  recipientsSchema,
  testChannelSchema,
  updateChannelSchema,
} from "@/features/channels/schema";
import { createChannel, updateChannel } from "@/features/channels/server/channels";
import { deleteChannel, getChannelUse } from "@/features/channels/server/delete-channel";
import { countPending } from "@/features/channels/server/deliveries";
import { cancelDelivery, resendDelivery, sendDeliveryNow } from "@/features/channels/server/delivery-actions";
import { getChannel, listChannels, listKinds } from "@/features/channels/server/read";
import { listRecipients } from "@/features/channels/server/recipients";
import { testChannel } from "@/features/channels/server/send-test";
import { byIdSchema, pageOf, pageSchema, testResultSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { onePage, type Route, route } from "../route";

export const channelRoutes: Route[] = [
  route("GET", "/channels", {
    name: "listChannels",
    summary: "List channels",
    input: pageSchema,
    output: pageOf(channelViewSchema),
    service: listChannels,
  }),
  route("GET", "/channels/kinds", {
    name: "listChannelKinds",
    summary: "List the kinds of channel, and the settings of each",
    output: pageOf(channelKindSchema),
    service: (caller) => ({ items: listKinds(caller), nextCursor: null }),
  }),
  idempotentRoute("/channels", {
    name: "createChannel",
    summary: "Create a channel",
    description:
      "The kind's settings, such as `url` and `secret`, go beside `kind` and `name`. `GET /channels/kinds` lists them.",
    input: newChannelSchema,
    output: channelViewSchema,
    status: 201,
    service: createChannel,
  }),
  route("GET", "/channels/{id}", {
    name: "getChannel",
    summary: "Get a channel",
    input: byIdSchema,
    output: channelViewSchema,
    service: getChannel,
  }),
  route("PATCH", "/channels/{id}", {
    name: "updateChannel",
    summary: "Change a channel",
    description: "Takes any of the kind's settings too. A blank secret keeps the stored one, and null removes it.",
    input: updateChannelSchema,
    output: channelViewSchema,
    service: updateChannel,
  }),
  idempotentRoute("/channels/{id}/test", {
    name: "testChannel",
    summary: "Send a test message",
    input: testChannelSchema,
    output: testResultSchema,
    service: testChannel,
  }),
  route("GET", "/channels/{id}/places", {
    name: "listChannelPlaces",
    summary: "List the users and chats that you can send to",
    input: byIdSchema,
    output: recipientsSchema,
    service: listRecipients,
  }),
  route("GET", "/channels/{id}/use", {
    name: "getChannelUse",
    summary: "See which tasks and members depend on a channel",
    input: byIdSchema,
    output: channelUseSchema,
    service: getChannelUse,
  }),
  route("DELETE", "/channels/{id}", {
    name: "deleteChannel",
    summary: "Delete a channel",
    input: byIdSchema,
    output: deletedChannelSchema,
    service: deleteChannel,
  }),
  idempotentRoute("/deliveries/{id}/resend", {
    name: "resendDelivery",
    summary: "Send a delivery again",
    input: byIdSchema,
    output: deliveryViewSchema,
    status: 202,
    service: resendDelivery,
  }),
  route("POST", "/deliveries/{id}/send", {
    name: "sendDeliveryNow",
    summary: "Send a pending delivery now",
    input: byIdSchema,
    output: deliveryViewSchema,
    status: 202,
    service: sendDeliveryNow,
  }),
  route("POST", "/deliveries/{id}/cancel", {
    name: "cancelDelivery",
    summary: "Cancel a pending delivery",
    input: byIdSchema,
    output: deliveryViewSchema,
    service: cancelDelivery,
  }),
  route("GET", "/deliveries/pending", {
    name: "countPendingDeliveries",
    summary: "Count each task's pending deliveries",
    output: pageOf(pendingCountSchema),
    service: onePage(countPending),
  }),
];
