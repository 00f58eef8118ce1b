import {
  filePathSchema,
  filePreviewSchema,
  fileRefSchema,
  filesPageSchema,
  listFilesSchema,
  uploadSchema,
} from "@/features/sandbox/schema";
import { deleteFile, listFiles, previewFile, restoreFile } from "@/features/sandbox/server/files";
import { download, upload } from "../../file-transfer";
import { type Route, rawRoute, route } from "../route";

const BYTES = "application/octet-stream";

export const fileRoutes: Route[] = [
  route("GET", "/conversations/{conversationId}/files", {
    name: "listFiles",
    summary: "List a conversation's files, by path",
    input: listFilesSchema,
    output: filesPageSchema,
    service: listFiles,
  }),
  rawRoute("POST", "/conversations/{conversationId}/files", {
    name: "uploadFile",
    summary: "Upload a file",
    description: "The body is the file. Send the `path` that comes back as one of a message's `attachments`.",
    input: uploadSchema,
    upload: BYTES,
    output: filePathSchema,
    status: 201,
    respond: ({ caller, input, request }) => upload(caller, input, request),
  }),
  route("DELETE", "/conversations/{conversationId}/files", {
    name: "deleteFile",
    summary: "Delete a file",
    input: fileRefSchema,
    output: filePathSchema,
    service: (caller, input) => deleteFile(caller, input).then(() => ({ path: input.path })),
  }),
  route("POST", "/conversations/{conversationId}/files/restore", {
    name: "restoreFile",
    summary: "Restore an upload that the agent changed or removed",
    input: fileRefSchema,
    output: filePathSchema,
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
    output: filePreviewSchema,
    service: previewFile,
  }),
];
