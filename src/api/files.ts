import type { Actor } from "@/access/actor";
import { FILE_NAME_HEADER } from "@/features/sandbox/file-urls";
import { actorAt } from "@/features/sandbox/server/access";
import { AppError } from "@/lib/errors";
import { requestedLocale } from "@/server/accept-language";
import { discardBody } from "./body";
import { errorResponse } from "./error-response";
import { download, upload } from "./file-transfer";
import { checkTabUser, currentViewer } from "./session";

type Route = { params: Promise<{ conversationId: string }> };

async function asViewer(
  request: Request,
  { params }: Route,
  respond: (actor: Actor, conversationId: string) => Promise<Response>,
): Promise<Response> {
  const [viewer, { conversationId }] = await Promise.all([currentViewer(), params]);
  const locale = viewer?.locale ?? requestedLocale(request.headers);
  try {
    if (!viewer) throw new AppError("unauthenticated", "errors.signedOut");
    checkTabUser(request, viewer);
    return await respond(await actorAt(conversationId, viewer.userId, locale), conversationId);
  } catch (error) {
    discardBody(request);
    return errorResponse(error, locale);
  }
}

export function handleDownload(request: Request, route: Route): Promise<Response> {
  return asViewer(request, route, async (actor, conversationId) => {
    const path = new URL(request.url).searchParams.get("path");
    if (!path) throw new AppError("invalid", "errors.input.required", { field: "path" });
    return download(actor, { conversationId, path });
  });
}

export function handleUpload(request: Request, route: Route): Promise<Response> {
  return asViewer(request, route, async (actor, conversationId) => {
    if ((request.headers.get("sec-fetch-site") ?? "same-origin") !== "same-origin") {
      throw new AppError("forbidden", "sandbox.errors.crossSite");
    }
    return upload(actor, { conversationId, name: fileNameIn(request.headers) }, request);
  });
}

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
