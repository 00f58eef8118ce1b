import { AUTHOR, AUTHOR_AND_ADMINS, hidden, id, none, type Row, TEAM, WRITERS } from "../row";

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "conversations.list", rest: "GET /conversations", input: none, may: TEAM },
  { trpc: "conversations.create", rest: "POST /conversations", input: none, may: WRITERS },
  { trpc: "conversations.get", rest: "GET /conversations/{id}", input: id("conversation"), ...hidden },
  { trpc: "conversations.get", rest: "GET /conversations/{id}", input: id("shared"), may: TEAM },
  { trpc: "conversations.messages", rest: "GET /conversations/{id}/messages", input: id("conversation"), ...hidden },
  { trpc: "conversations.update", rest: "PATCH /conversations/{id}", input: id("conversation", { title: "New" }), ...hidden },
  { trpc: "conversations.update", rest: "PATCH /conversations/{id}", input: id("shared", { title: "New" }), may: AUTHOR },
  { trpc: "chat.send", rest: "POST /conversations/{id}/messages", input: id("conversation", { text: "Hi" }), ...hidden },
  { trpc: "chat.send", rest: "POST /conversations/{id}/messages", input: id("shared", { text: "Hi" }), may: WRITERS },
  { trpc: "chat.activity", rest: "GET /conversations/{id}/activity", input: id("conversation"), ...hidden },
  { trpc: "conversations.fixedTasks", rest: "GET /conversations/{id}/use", input: id("conversation"), ...hidden },
  { trpc: "conversations.delete", rest: "DELETE /conversations/{id}", input: id("conversation"), ...hidden },
  { trpc: "conversations.delete", rest: "DELETE /conversations/{id}", input: id("shared"), may: AUTHOR_AND_ADMINS },
  { trpc: "conversations.update", rest: "PATCH /conversations/{id}", input: id("shared", { agentId: "default" }), may: WRITERS },
];
