import { z } from "zod";
import { memberSummarySchema } from "@/features/accounts/schema";
import { flagSchema, idSchema, lineSchema, named, pageSchema, textSchema } from "@/lib/schemas";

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
  archived: flagSchema.default(false),
});
export type ListTopics = z.infer<typeof listTopicsSchema>;

export const listTopicMembersSchema = pageSchema.extend({ id: idSchema });
export type ListTopicMembers = z.infer<typeof listTopicMembersSchema>;

export const topicMembershipSchema = z.object({ id: idSchema.describe("The topic's."), userId: idSchema });
export type TopicMembership = z.infer<typeof topicMembershipSchema>;
export const topicMemberSchema = topicMembershipSchema.strict();

export const topicViewSchema = named(
  "Topic",
  z.object({
    id: z.string(),
    name: z.string(),
    ownerId: z
      .string()
      .nullable()
      .describe("Null once its owner has left, after which any member who may write manages it."),
    archived: z.boolean(),
    memberCount: z.int(),
    isMember: z.boolean().describe("False for an admin who sees it only because none of its members can manage it."),
  }),
);
export type TopicView = z.infer<typeof topicViewSchema>;

export const topicMemberViewSchema = named("TopicMember", z.object(memberSummarySchema.shape));
export type TopicMemberView = z.infer<typeof topicMemberViewSchema>;
