import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { newChannelSchema, testChannelSchema, updateChannelSchema } from "./schema";
import { createChannel, updateChannel } from "./server/channels";
import { getChannelUse } from "./server/delete-channel";
import { countPending } from "./server/deliveries";
import { cancelDelivery, resendDelivery, sendDeliveryNow } from "./server/delivery-actions";
import { listPlaces } from "./server/places";
import { listChannels, listKinds } from "./server/read";
import { testChannel } from "./server/send-test";

export const channelsRouter = router({
  kinds: workspaceProcedure.query(({ ctx }) => listKinds(ctx.actor)),
  list: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listChannels(ctx.actor, input)),
  places: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => listPlaces(ctx.actor, input)),
  use: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getChannelUse(ctx.actor, input)),
  create: creatingProcedure.input(newChannelSchema).mutation(({ ctx, input }) => createChannel(ctx.actor, input)),
  update: workspaceProcedure.input(updateChannelSchema).mutation(({ ctx, input }) => updateChannel(ctx.actor, input)),
  test: creatingProcedure.input(testChannelSchema).mutation(({ ctx, input }) => testChannel(ctx.actor, input)),
  resend: creatingProcedure.input(byIdSchema).mutation(({ ctx, input }) => resendDelivery(ctx.actor, input)),
  sendNow: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => sendDeliveryNow(ctx.actor, input)),
  cancel: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => cancelDelivery(ctx.actor, input)),
  pending: workspaceProcedure.query(({ ctx }) => countPending(ctx.actor)),
});
