import { z } from "zod";
import { fileRefSchema, listFilesSchema } from "@/features/sandbox/schema";
import { deleteFile, listFiles, previewFile, restoreFile } from "@/features/sandbox/server/files";
import { idSchema } from "@/lib/schemas";
import { download, upload } from "../../file-transfer";
import { type Route, rawRoute, route } from "../route";
import { pageOf } from "../shapes/common";
import { fileShape, originalShape } from "../shapes/conversations";

const BYTES = "application/octet-stream";
const pathShape = z.object({ path: z.string() });

export const fileRoutes: Route[] = [
  route("GET", "/conversations/{conversationId}/files", {
    name: "listFiles",
    summary: "List a conversation's files, by path",
    input: listFilesSchema,
    output: pageOf(fileShape).extend({
      originals: z.array(originalShape).describe("The uploads that can be restored."),
      usedBytes: z.int(),
      limitBytes: z.int(),
    }),
    service: listFiles,
  }),
  rawRoute("POST", "/conversations/{conversationId}/files", {
    name: "uploadFile",
    summary: "Upload a file",
    description: "The body is the file. Send the `path` that comes back as one of a message's `attachments`.",
    input: z.object({ conversationId: idSchema, name: z.string().min(1) }),
    upload: BYTES,
    output: pathShape,
    status: 201,
    respond: ({ caller, input, request }) => upload(caller, input, request),
  }),
  route("DELETE", "/conversations/{conversationId}/files", {
    name: "deleteFile",
    summary: "Delete a file",
    input: fileRefSchema,
    output: pathShape,
    service: (caller, input) => deleteFile(caller, input).then(() => ({ path: input.path })),
  }),
  route("POST", "/conversations/{conversationId}/files/restore", {
    name: "restoreFile",
    summary: "Restore an upload that the agent changed or removed",
    input: fileRefSchema,
    output: pathShape,
    service: restoreFile,
  }),
  rawRoute("GET", "/conversations/{conversationId}/files/content", {
    name: "downloadFile",
    summary: "Download a file",
    input: fileRefSchema,
    output: BYTES,
    respond: ({ caller, input }) => download(caller, input),
  }),
  route("GET", "/conversations/{conversationId}/files/preview", {
    name: "previewFile",
    summary: "Read the beginning of a file",
    input: fileRefSchema,
    output: z.object({ text: z.string().nullable().describe("Null if it isn't text."), isCut: z.boolean() }),
    service: previewFile,
  }),
];
