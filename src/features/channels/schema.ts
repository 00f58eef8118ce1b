import { z } from "zod";
import type { Field, Guide } from "@/adapters/adapter";
import { destinationSchema } from "@/lib/destination";
import { byIdSchema, idSchema, lineSchema } from "@/lib/schemas";

// These two are loose, since the adapter's settings sit beside their fields. The service checks those.

export const newChannelSchema = z.looseObject({
  kind: z.string().trim().toLowerCase(),
  name: lineSchema,
  /** Left out, an admin's channel is shared and a member's is their own. */
  shared: z.boolean().optional(),
  agentId: idSchema.optional(),
});
export type NewChannel = z.infer<typeof newChannelSchema>;

export const updateChannelSchema = z.looseObject({
  id: idSchema,
  name: lineSchema.optional(),
  agentId: idSchema.optional(),
});
export type UpdateChannel = z.infer<typeof updateChannelSchema>;

export const testChannelSchema = destinationSchema.omit({ channelId: true }).extend(byIdSchema.shape);
export type TestChannel = z.infer<typeof testChannelSchema>;
export type TestResult = { ok: boolean; message: string };

export type ChannelKind = { kind: string; twoWay: boolean; fields: Field[]; guide: Guide };

export type ChannelView = {
  id: string;
  kind: string;
  kindName: string;
  name: string;
  shared: boolean;
  twoWay: boolean;
  /** Whether a message to it needs a user or a chat. */
  addressed: boolean;
  /** The agent that answers in a two-way channel: its id, or `default`. */
  agentId: string | null;
  connection: { state: "connecting" | "connected" | "failed"; error: string | null } | null;
  createdAt: string;
  /** Null for those who may use the channel but not change it. */
  setup: ChannelSetup | null;
};

export type ChannelSetup = {
  /** Those that are no secret. */
  settings: Record<string, string>;
  /** The names of the secrets that are stored. */
  secrets: string[];
  /** Where the service is to post events, if it does. Only a path if the instance has no public address. */
  eventsUrl: string | null;
  lastError: string | null;
  lastErrorAt: string | null;
};

/** The tasks that send to a channel or run in its chats, and the members whose alerts go there. Each names the first. */
export type ChannelUse = Record<"sending" | "inChats" | "alerting", { count: number; names: string[] }>;

/** The users and chats of a channel that the viewer knows of, by the service's own ids. */
export type Places = {
  users: { id: string; name: string }[];
  /** `conversationId` is the chat's current conversation, if the viewer is in it. */
  chats: { id: string; name: string; isGroup: boolean; conversationId: string | null }[];
};

export type DeliveryStatus = "pending" | "sent" | "failed" | "unknown" | "cancelled";

/** How many results of a task are waiting to be sent. */
export type PendingCount = { taskId: string; count: number };

export type DeliveryView = {
  id: string;
  status: DeliveryStatus;
  attempts: number;
  /** These three are null once the channel is deleted. */
  channelId: string | null;
  channelName: string | null;
  channelKind: string | null;
  reason: string | null;
  /** How many parts of a long result have arrived. */
  partsSent: number;
  createdAt: string;
  nextAttemptAt: string | null;
  finishedAt: string | null;
};
