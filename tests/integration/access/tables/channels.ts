import { createChannel } from "@/features/channels/server/channels";
import { db } from "@/server/database/client";
import { startReceiver } from "../../../support/receiver";
import { ADMINS, AUTHOR, AUTHOR_AND_ADMINS, hidden, id, none, type Row, TEAM, WRITERS } from "../row";
import { INTERNAL, KEY, PRIVATE, type World } from "../world";

export async function extend({ actors, run, workspace }: World, app) {
  app.configure({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
  const hook = { kind: "webhook", url: `${(await startReceiver()).url}?token=${KEY}` };
  const channel = await createChannel(actors.admin, { ...hook, name: INTERNAL });
  const ownChannel = await createChannel(actors.member, { ...hook, name: PRIVATE });
  const delivery = await db().delivery.create({
    data: {
      workspaceId: workspace.id,
      kind: "result",
      runId: run.id,
      channelId: channel.id,
      status: "failed",
      reason: { code: "deliveryRefused", quote: PRIVATE },
      createdAt: new Date(),
    },
  });
  const { workspaceId, kind, runId, channelId, createdAt } = delivery;
  const pending = await db().delivery.create({
    data: { workspaceId, kind, runId, channelId, createdAt, status: "pending", reason: delivery.reason, faults: 1 },
  });
  await db().run.update({ where: { id: run.id }, data: { deliverTo: [{ channelId: channel.id }] } });
  return { hook, channel, ownChannel, delivery, pending };
}

const create = { trpc: "channels.create", rest: "POST /channels" };
const managing = [
  { trpc: "channels.update", rest: "PATCH /channels/{id}" },
  { trpc: "channels.test", rest: "POST /channels/{id}/test" },
  { trpc: "channels.use", rest: "GET /channels/{id}/use" },
];

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "channels.kinds", rest: "GET /channels/kinds", may: TEAM },
  { trpc: "channels.list", rest: "GET /channels", input: none, may: TEAM },
  { trpc: "channels.recipients", rest: "GET /channels/{id}/places", input: id("channel"), may: TEAM },
  { trpc: "channels.recipients", rest: "GET /channels/{id}/places", input: id("ownChannel"), ...hidden },
  { rest: "GET /channels/{id}", input: id("channel"), may: TEAM },
  { rest: "GET /channels/{id}", input: id("ownChannel"), ...hidden },
  { ...create, input: ({ hook }) => ({ ...hook, name: "New" }), may: WRITERS },
  { ...create, input: ({ hook }) => ({ ...hook, name: "New", shared: true }), may: ADMINS },
  { ...create, input: ({ hook }) => ({ kind: "telegram", name: "New", botToken: "1:token", apiUrl: new URL(hook.url).origin }), may: ADMINS },
  ...managing.map((row) => ({ ...row, input: id("channel"), may: ADMINS })),
  ...managing.map((row) => ({ ...row, input: id("ownChannel"), ...hidden })),
  { trpc: "channels.resend", rest: "POST /deliveries/{id}/resend", input: id("delivery"), may: AUTHOR },
  { trpc: "channels.sendNow", rest: "POST /deliveries/{id}/send", input: id("pending"), may: AUTHOR_AND_ADMINS },
  { trpc: "channels.cancel", rest: "POST /deliveries/{id}/cancel", input: id("pending"), may: AUTHOR_AND_ADMINS },
  { trpc: "channels.pending", rest: "GET /deliveries/pending", may: TEAM },
  { rest: "GET /runs/{id}", input: id("run"), may: TEAM },
];
