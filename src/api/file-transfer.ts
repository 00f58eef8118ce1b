import type { Actor } from "@/access/actor";
import type { RunFilter } from "@/features/runs/schema";
import { exportRuns } from "@/features/runs/server/export";
import { nameOf } from "@/features/sandbox/paths";
import type { FileRef } from "@/features/sandbox/schema";
import { openFile, uploadFile } from "@/features/sandbox/server/files";
import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { settings } from "@/server/settings";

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

export async function upload(
  actor: Actor,
  file: { conversationId: string; name: string },
  request: Request,
): Promise<Response> {
  return Response.json(await uploadFile(actor, file, () => receive(request)), { status: 201 });
}

async function receive({ body, headers }: Request): Promise<Uint8Array> {
  const limit = settings().CARILLON_MAX_UPLOAD_BYTES;
  const checkSize = (bytes: number): void => {
    if (bytes > limit) throw new AppError("too_large", "sandbox.errors.uploadTooLarge", { values: sizeValues(limit) });
  };
  checkSize(Number(headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let received = 0;
  const collector = new WritableStream<Uint8Array>({
    write(chunk) {
      received += chunk.length;
      checkSize(received);
      chunks.push(chunk);
    },
  });
  await body?.pipeTo(collector, { preventCancel: true });
  return Buffer.concat(chunks);
}
