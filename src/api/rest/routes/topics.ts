import { z } from "zod";
import {
  listTopicMembersSchema,
  listTopicsSchema,
  newTopicSchema,
  topicMemberSchema,
  updateTopicSchema,
} from "@/features/conversations/schema";
import { addTopicMember, listTopicMembers, removeTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic, getTopic, listTopics, updateTopic } from "@/features/conversations/server/topics";
import { byIdSchema, flagSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";
import { pageOf } from "../shapes/common";
import { topicShape } from "../shapes/conversations";
import { topicMemberShape } from "../shapes/members";

const membershipShape = z.object({ id: z.string().describe("The topic's."), userId: z.string() });

export const topicRoutes: Route[] = [
  route("GET", "/topics", {
    name: "listTopics",
    summary: "List your topics",
    input: listTopicsSchema.extend({ archived: flagSchema.default(false) }),
    output: pageOf(topicShape),
    service: listTopics,
  }),
  idempotentRoute("/topics", {
    name: "createTopic",
    summary: "Create a topic",
    input: newTopicSchema,
    output: topicShape,
    status: 201,
    service: createTopic,
  }),
  route("GET", "/topics/{id}", {
    name: "getTopic",
    summary: "Get a topic",
    input: byIdSchema,
    output: topicShape,
    service: getTopic,
  }),
  route("PATCH", "/topics/{id}", {
    name: "updateTopic",
    summary: "Rename, archive or restore a topic",
    input: updateTopicSchema,
    output: topicShape,
    service: updateTopic,
  }),
  route("GET", "/topics/{id}/members", {
    name: "listTopicMembers",
    summary: "List a topic's members",
    input: listTopicMembersSchema,
    output: pageOf(topicMemberShape),
    service: listTopicMembers,
  }),
  route("POST", "/topics/{id}/members", {
    name: "addTopicMember",
    summary: "Add a member of the workspace to a topic",
    input: topicMemberSchema,
    output: membershipShape,
    service: (caller, input) => addTopicMember(caller, input).then(() => input),
  }),
  route("DELETE", "/topics/{id}/members/{userId}", {
    name: "removeTopicMember",
    summary: "Remove a member from a topic, or leave it",
    input: topicMemberSchema,
    output: membershipShape,
    service: (caller, input) => removeTopicMember(caller, input).then(() => input),
  }),
];
