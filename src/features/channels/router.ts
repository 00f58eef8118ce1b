import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { newChannelSchema, testChannelSchema, updateChannelSchema } from "./schema";
import { createChannel, updateChannel } from "./server/channels";
import { deleteChannel, getChannelUse } from "./server/delete-channel";
import { countPending } from "./server/deliveries";
import { cancelDelivery, resendDelivery, sendDeliveryNow } from "./server/delivery-actions";
import { listChannels, listKinds } from "./server/read";
import { listRecipients } from "./server/recipients";
import { testChannel } from "./server/send-test";

export const channelsRouter = router({
  kinds: query(listKinds),
  list: query(pageSchema, listChannels),
  recipients: query(byIdSchema, listRecipients),
  use: query(byIdSchema, getChannelUse),
  create: idempotentMutation(newChannelSchema, createChannel),
  update: mutation(updateChannelSchema, updateChannel),
  delete: mutation(byIdSchema, deleteChannel),
  test: idempotentMutation(testChannelSchema, testChannel),
  resend: idempotentMutation(byIdSchema, resendDelivery),
  sendNow: mutation(byIdSchema, sendDeliveryNow),
  cancel: mutation(byIdSchema, cancelDelivery),
  pending: query(countPending),
});
