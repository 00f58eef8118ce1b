import { z } from "zod";
import type { Role } from "@/access/roles";
import type { RunView } from "@/features/runs/schema";
import { idSchema, lineSchema, pageSchema, textSchema } from "@/lib/schemas";

export const newConversationSchema = z.strictObject({
  title: lineSchema.nullish(),
  topicId: idSchema.nullish(),
  agentId: idSchema.optional(),
});
export type NewConversation = z.infer<typeof newConversationSchema>;

export const listConversationsSchema = pageSchema.extend({
  /** Looks in titles and in messages. */
  search: textSchema.trim().optional(),
  topicId: idSchema.optional(),
  mine: z.boolean().or(z.stringbool()).optional(),
});
export type ListConversations = z.infer<typeof listConversationsSchema>;

export const updateConversationSchema = z.strictObject({
  id: idSchema,
  title: lineSchema.optional(),
  agentId: idSchema.optional(),
});
export type UpdateConversation = z.infer<typeof updateConversationSchema>;

export const listMessagesSchema = pageSchema.extend({ id: idSchema });
export type ListMessages = z.infer<typeof listMessagesSchema>;

export type ConversationView = {
  id: string;
  /** Null until the first message names it. */
  title: string | null;
  agentId: string;
  topicId: string | null;
  topicName: string | null;
  /** Its topic is archived, so it takes no message. */
  archived: boolean;
  creatorId: string;
  mayDelete: boolean;
  createdAt: string;
  lastMessageAt: string;
};

export type ToolCallView = {
  /** The step of the run, where the whole call and its result are. */
  index: number;
  name: string;
  /** The start of its arguments, as JSON. */
  preview: string;
  state: "open" | "done" | "failed";
  /** It may have changed something, so making it again may do that twice. */
  writes: boolean;
  /** A task that the call made. */
  taskId: string | null;
};

export type MessageView = {
  id: string;
  /** `cleared` marks where the context was emptied, and has no text. */
  role: "user" | "assistant" | "cleared";
  text: string;
  attachments: string[];
  /** On a prompt: the tool calls that its run has made. */
  toolCalls: ToolCallView[];
  /** On what the agent said part-way through a chat run: its step, which places it among those calls. */
  step: number | null;
  /** True for a text task's message, which is shown as written and not as Markdown. */
  verbatim: boolean;
  runId: string | null;
  /** The task that this message came from. */
  task: { id: string; name: string } | null;
  authorName: string | null;
  /** On a prompt whose run ended without an answer: what became of it. */
  unanswered: { status: "failed" | "cancelled"; reason: string | null } | null;
  createdAt: string;
};

export const sendMessageSchema = z.strictObject({
  id: idSchema,
  /** May be blank beside attachments. */
  text: textSchema,
  /** Paths of files already in the conversation's sandbox. */
  attachments: z.array(textSchema).max(20).optional(),
});
export type SendMessage = z.infer<typeof sendMessageSchema>;

/** A command needs no run. `/new` gives the new conversation, and others may give a reply that isn't stored. */
export type Sent = { runId: string | null; conversationId: string; reply?: string };

/** What is under way in a conversation. A chat message joins the transcript when its run starts. */
export type Activity = {
  running: (RunView & { draft: string }) | null;
  /** Oldest first. `text` is set for a chat message, and null for a task's fire. */
  queued: (RunView & { text: string | null; attachments: string[] })[];
  /** Runs that have given the conversation up while they wait for an approval. */
  waiting: RunView[];
  /** Changes whenever the transcript does. */
  revision: string;
};

/** `names` holds the first few. */
export type FixedTasks = { count: number; names: string[] };

export const newTopicSchema = z.strictObject({ name: lineSchema });
export type NewTopic = z.infer<typeof newTopicSchema>;

export const updateTopicSchema = z.strictObject({
  id: idSchema,
  name: lineSchema.optional(),
  archived: z.boolean().optional(),
});
export type UpdateTopic = z.infer<typeof updateTopicSchema>;

export const listTopicsSchema = pageSchema.extend({
  search: textSchema.trim().optional(),
  archived: z.boolean().default(false),
});
export type ListTopics = z.infer<typeof listTopicsSchema>;

export const listTopicMembersSchema = pageSchema.extend({ id: idSchema });
export type ListTopicMembers = z.infer<typeof listTopicMembersSchema>;

export const topicMemberSchema = z.strictObject({ id: idSchema, userId: idSchema });
export type TopicMembership = z.infer<typeof topicMemberSchema>;

export type TopicView = {
  id: string;
  name: string;
  /** Null once its owner has left, after which any member who may write manages it. */
  ownerId: string | null;
  archived: boolean;
  memberCount: number;
  /** False for an admin who sees it only because none of its members can manage it. */
  isMember: boolean;
};

export type TopicMemberView = { userId: string; name: string; email: string; role: Role };
