import { FILE_NAME_HEADER } from "@/features/sandbox/file-urls";
import { actorAt } from "@/features/sandbox/server/access";
import { AppError } from "@/lib/errors";
import { download, upload } from "./file-transfer";
import type { Handler } from "./http";
import { signedInHandler } from "./session";

type FilesHandler = Handler<{ conversationId: string }>;

export const handleDownload: FilesHandler = signedInHandler(async (request, { conversationId }, { userId, locale }) => {
  const actor = await actorAt(conversationId, userId, locale);
  const path = new URL(request.url).searchParams.get("path");
  if (!path) throw new AppError("invalid", "errors.input.required", { field: "path" });
  return download(actor, { conversationId, path });
});

export const handleUpload: FilesHandler = signedInHandler(async (request, { conversationId }, { userId, locale }) => {
  const actor = await actorAt(conversationId, userId, locale);
  if ((request.headers.get("sec-fetch-site") ?? "same-origin") !== "same-origin") {
    throw new AppError("forbidden", "sandbox.errors.crossSite");
  }
  return upload(actor, { conversationId, name: fileNameIn(request.headers) }, request);
});

function fileNameIn(headers: Headers): string {
  const encoded = headers.get(FILE_NAME_HEADER);
  if (!encoded) throw new AppError("invalid", "errors.input.required", { field: FILE_NAME_HEADER });
  // A name that was sent as it is, in UTF-8 or with a bare %, is taken as it is.
  const name = Buffer.from(encoded, "latin1").toString();
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
