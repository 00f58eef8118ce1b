import type { Actor } from "@/access/actor";
import type { RunFilter } from "@/features/runs/schema";
import { exportRuns } from "@/features/runs/server/export";
import { nameOf } from "@/features/sandbox/paths";
import type { FileRef, Upload } from "@/features/sandbox/schema";
import { openFile, uploadFile } from "@/features/sandbox/server/files";
import { settings } from "@/server/settings";
import { readBytes } from "./body";

// Files in and out, the same for a browser and for an API key.

export async function runsAsCsv(actor: Actor, filter: RunFilter): Promise<Response> {
  const csv = await exportRuns(actor, filter);
  const headers = {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": 'attachment; filename="runs.csv"',
    "cache-control": "no-store",
  };
  return new Response(csv.pipeThrough(new TextEncoderStream()), { headers });
}

export async function download(actor: Actor, ref: FileRef): Promise<Response> {
  const { file, content } = await openFile(actor, ref);
  const body = new ReadableStream({
    async pull(stream) {
      const { done, value } = await content.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
  });
  const headers = {
    "content-type": "application/octet-stream",
    "content-length": String(file.bytes),
    "content-disposition": attachment(nameOf(file.path)),
    "content-security-policy": "default-src 'none'; sandbox",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "private, no-store",
  };
  return new Response(body, { headers });
}

/** RFC 6266: the exact name, and a plain one for clients that can't read it. */
function attachment(name: string): string {
  const exact = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${name.replace(/[^\w .-]/gu, "_")}"; filename*=UTF-8''${exact}`;
}

export async function upload(actor: Actor, file: Upload, request: Request): Promise<Response> {
  const receive = (): Promise<Uint8Array> =>
    readBytes(request, settings().CARILLON_MAX_UPLOAD_BYTES, "sandbox.errors.uploadTooLarge");
  return Response.json(await uploadFile(actor, file, receive), { status: 201 });
}
