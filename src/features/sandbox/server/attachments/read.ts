import mime from "mime";
import type { Actor } from "@/access/actor";
import { resultsReadBy } from "@/access/results";
import type { Prisma, Attachment as Row } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { gatherInSlices } from "@/server/slices";
import type { Attachment, AttachmentRef, AttachmentView, LinkedFile, OmittedFile } from "../../schema";
import { PART_BYTES, sliceOfFile } from "../parts";

export type OpenAttachment = { attachment: AttachmentView; content: AsyncGenerator<Buffer> };

const notFound = (): AppError => new AppError("not_found", "sandbox.errors.noAttachment");

function viewOf({ name, bytes }: Row): AttachmentView | null {
  if (name === null || bytes === null) return null;
  return { name, contentType: mime.getType(name) ?? "application/octet-stream", bytes };
}

/** The files that each run's answer links, in its order. It authorizes nothing. */
export async function linkedFilesOf(runIds: string[]): Promise<Map<string, LinkedFile[]>> {
  const files = new Map<string, LinkedFile[]>(runIds.map((id) => [id, []]));
  if (runIds.length === 0) return files;
  for (const row of await db().attachment.findMany({ where: { runId: { in: runIds } }, orderBy: { position: "asc" } }))
    files.get(row.runId)?.push({
      path: row.path,
      attachment: viewOf(row),
      omission: row.omission,
      isFromEarlierRun: row.isFromEarlierRun,
    });
  return files;
}

/** For sending. It authorizes nothing. */
export async function attachmentsOf(runId: string): Promise<{ kept: Attachment[]; omitted: OmittedFile[] }> {
  const files = (await linkedFilesOf([runId])).get(runId) ?? [];
  return {
    kept: files.flatMap(({ path, attachment, isFromEarlierRun }) =>
      attachment ? { ...attachment, path, isFromEarlierRun } : [],
    ),
    omitted: files.flatMap(({ path, omission }) => (omission ? { path, cause: omission } : [])),
  };
}

/** For sending. It authorizes nothing. */
export async function attachmentContent(runId: string, name: string): Promise<Buffer> {
  return gatherInSlices((await open({ runId, name })).content);
}

/** For those who can read the run's result. */
export function openAttachment(actor: Actor, { id, name }: AttachmentRef): Promise<OpenAttachment> {
  return open({ runId: asUuid(id), name, run: resultsReadBy(actor) });
}

/** It authorizes nothing. */
export function openRunAttachment({ id, name }: AttachmentRef): Promise<OpenAttachment> {
  return open({ runId: id, name });
}

async function open(where: Prisma.AttachmentWhereInput): Promise<OpenAttachment> {
  const row = await db().attachment.findFirst({ where });
  const attachment = row && viewOf(row);
  if (!attachment) throw notFound();
  return { attachment, content: readParts(row.hash, attachment.bytes) };
}

async function* readParts(hash: string | null, bytes: number): AsyncGenerator<Buffer> {
  for (let start = 0; start < bytes; start += PART_BYTES) {
    const [row] = await db().$queryRaw<{ slice: string }[]>`
      SELECT ${sliceOfFile(start, PART_BYTES)} AS slice FROM attachment_contents file WHERE hash = ${hash}`;
    if (!row) throw notFound();
    yield Buffer.from(row.slice, "base64");
  }
}
