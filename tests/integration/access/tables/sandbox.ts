import { fileIn, given, hidden, type Row, TEAM, WRITERS } from "../row";

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "sandbox.list", rest: "GET /conversations/{conversationId}/files", input: (world) => ({ conversationId: world.conversation.id }), ...hidden },
  { trpc: "sandbox.preview", rest: "GET /conversations/{conversationId}/files/preview", input: fileIn("conversation"), ...hidden },
  { trpc: "sandbox.preview", rest: "GET /conversations/{conversationId}/files/preview", input: fileIn("shared"), may: TEAM },
  { trpc: "sandbox.delete", rest: "DELETE /conversations/{conversationId}/files", input: fileIn("conversation"), ...hidden },
  { trpc: "sandbox.delete", rest: "DELETE /conversations/{conversationId}/files", input: fileIn("shared"), may: WRITERS },
  { trpc: "sandbox.restore", rest: "POST /conversations/{conversationId}/files/restore", input: (world) => ({ conversationId: world.conversation.id, path: "uploads/c.txt" }), ...hidden },
  { trpc: "sandbox.restore", rest: "POST /conversations/{conversationId}/files/restore", input: (world) => ({ conversationId: world.shared.id, path: "uploads/c.txt" }), may: WRITERS },
  { rest: "GET /conversations/{conversationId}/files/content", input: fileIn("conversation"), ...hidden },
  { rest: "POST /conversations/{conversationId}/files", input: (world) => ({ conversationId: world.conversation.id, name: "b.txt" }), ...hidden },
  { rest: "POST /conversations/{conversationId}/files", input: (world) => ({ conversationId: world.shared.id, name: "b.txt" }), may: WRITERS },
  { route: "GET files/[conversationId]", url: (world) => `/api/files/${world.conversation.id}?path=a.txt`, ...hidden },
  { route: "POST files/[conversationId]", url: (world) => `/api/files/${world.conversation.id}`, input: given({ "x-file-name": "b.txt" }), ...hidden },
  { route: "POST files/[conversationId]", url: (world) => `/api/files/${world.shared.id}`, input: given({ "x-file-name": "b.txt" }), may: WRITERS },
];
