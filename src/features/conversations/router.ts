import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  listConversationsSchema,
  listMessagesSchema,
  newConversationSchema,
  sendMessageSchema,
  updateConversationSchema,
} from "./schema";
import { getActivity, sendMessage } from "./server/chat";
import { createConversation, getConversation, listConversations, updateConversation } from "./server/conversations";
import { deleteConversation, tasksFixedTo } from "./server/delete-conversation";
import { listMessages } from "./server/messages";
import { addTopicMember, listTopicMembers, removeTopicMember } from "./server/topic-members";
import { createTopic, getTopic, listTopics, updateTopic } from "./server/topics";
import {
  listTopicMembersSchema,
  listTopicsSchema,
  newTopicSchema,
  topicMemberSchema,
  updateTopicSchema,
} from "./topic-schema";

export const conversationsRouter = router({
  list: query(listConversationsSchema, listConversations),
  get: query(byIdSchema, getConversation),
  create: idempotentMutation(newConversationSchema, createConversation),
  update: mutation(updateConversationSchema, updateConversation),
  fixedTasks: query(byIdSchema, tasksFixedTo),
  delete: mutation(byIdSchema, deleteConversation),
  messages: query(listMessagesSchema, listMessages),
});

/** Apart from `conversations`, since a page refetches all of that whenever `activity` changes. */
export const chatRouter = router({
  send: idempotentMutation(sendMessageSchema, sendMessage),
  activity: query(byIdSchema, getActivity),
});

export const topicsRouter = router({
  list: query(listTopicsSchema, listTopics),
  get: query(byIdSchema, getTopic),
  create: idempotentMutation(newTopicSchema, createTopic),
  update: mutation(updateTopicSchema, updateTopic),
  members: query(listTopicMembersSchema, listTopicMembers),
  addMember: mutation(topicMemberSchema, addTopicMember),
  removeMember: mutation(topicMemberSchema, removeTopicMember),
});
