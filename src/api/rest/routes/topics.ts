import { addTopicMember, listTopicMembers, removeTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic, getTopic, listTopics, updateTopic } from "@/features/conversations/server/topics";
import {
  listTopicMembersSchema,
  listTopicsSchema,
  newTopicSchema,
  topicMemberSchema,
  topicMembershipSchema,
  topicMemberViewSchema,
  topicViewSchema,
  updateTopicSchema,
} from "@/features/conversations/topic-schema";
import { byIdSchema, pageOf } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";

export const topicRoutes: Route[] = [
  route("GET", "/topics", {
    name: "listTopics",
    summary: "List your topics",
    input: listTopicsSchema,
    output: pageOf(topicViewSchema),
    service: listTopics,
  }),
  idempotentRoute("/topics", {
    name: "createTopic",
    summary: "Create a topic",
    input: newTopicSchema,
    output: topicViewSchema,
    status: 201,
    service: createTopic,
  }),
  route("GET", "/topics/{id}", {
    name: "getTopic",
    summary: "Get a topic",
    input: byIdSchema,
    output: topicViewSchema,
    service: getTopic,
  }),
  route("PATCH", "/topics/{id}", {
    name: "updateTopic",
    summary: "Rename, archive or restore a topic",
    input: updateTopicSchema,
    output: topicViewSchema,
    service: updateTopic,
  }),
  route("GET", "/topics/{id}/members", {
    name: "listTopicMembers",
    summary: "List a topic's members",
    input: listTopicMembersSchema,
    output: pageOf(topicMemberViewSchema),
    service: listTopicMembers,
  }),
  route("POST", "/topics/{id}/members", {
    name: "addTopicMember",
    summary: "Add a member of the workspace to a topic",
    input: topicMemberSchema,
    output: topicMembershipSchema,
    service: (caller, input) => addTopicMember(caller, input).then(() => input),
  }),
  route("DELETE", "/topics/{id}/members/{userId}", {
    name: "removeTopicMember",
    summary: "Remove a member from a topic, or leave it",
    input: topicMemberSchema,
    output: topicMembershipSchema,
    service: (caller, input) => removeTopicMember(caller, input).then(() => input),
  }),
];
