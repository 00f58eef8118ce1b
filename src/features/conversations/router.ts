import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  listConversationsSchema,
  listMessagesSchema,
  listTopicMembersSchema,
  listTopicsSchema,
  newConversationSchema,
  newTopicSchema,
  sendMessageSchema,
  topicMemberSchema,
  updateConversationSchema,
  updateTopicSchema,
} from "./schema";
import { getActivity, sendMessage } from "./server/chat";
import { createConversation, getConversation, listConversations, updateConversation } from "./server/conversations";
import { deleteConversation, tasksFixedTo } from "./server/delete-conversation";
import { listMessages } from "./server/messages";
import { addTopicMember, listTopicMembers, removeTopicMember } from "./server/topic-members";
import { createTopic, getTopic, listTopics, updateTopic } from "./server/topics";

export const conversationsRouter = router({
  list: workspaceProcedure
    .input(listConversationsSchema)
    .query(({ ctx, input }) => listConversations(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getConversation(ctx.actor, input)),
  create: creatingProcedure
    .input(newConversationSchema)
    .mutation(({ ctx, input }) => createConversation(ctx.actor, input)),
  update: workspaceProcedure
    .input(updateConversationSchema)
    .mutation(({ ctx, input }) => updateConversation(ctx.actor, input)),
  messages: workspaceProcedure.input(listMessagesSchema).query(({ ctx, input }) => listMessages(ctx.actor, input)),
});

export const chatRouter = router({
  send: creatingProcedure.input(sendMessageSchema).mutation(({ ctx, input }) => sendMessage(ctx.actor, input)),
  fixedTasks: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => tasksFixedTo(ctx.actor, input)),
  deleteConversation: workspaceProcedure
    .input(byIdSchema)
    .mutation(({ ctx, input }) => deleteConversation(ctx.actor, input)),
  activity: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getActivity(ctx.actor, input)),
});

export const topicsRouter = router({
  list: workspaceProcedure.input(listTopicsSchema).query(({ ctx, input }) => listTopics(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getTopic(ctx.actor, input)),
  create: creatingProcedure.input(newTopicSchema).mutation(({ ctx, input }) => createTopic(ctx.actor, input)),
  update: workspaceProcedure.input(updateTopicSchema).mutation(({ ctx, input }) => updateTopic(ctx.actor, input)),
  members: workspaceProcedure
    .input(listTopicMembersSchema)
    .query(({ ctx, input }) => listTopicMembers(ctx.actor, input)),
  addMember: workspaceProcedure.input(topicMemberSchema).mutation(({ ctx, input }) => addTopicMember(ctx.actor, input)),
  removeMember: workspaceProcedure
    .input(topicMemberSchema)
    .mutation(({ ctx, input }) => removeTopicMember(ctx.actor, input)),
});
