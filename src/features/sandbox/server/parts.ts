// One statement with a large file in it would hold up every fire. So its bytes are stored first, a few parts at a
// time, and the transaction that saves the file only names them.
import { createHash, randomUUID } from "node:crypto";
import { Prisma } from "@/generated/prisma/client";
import { removeInSlices } from "@/ledger/remove";
import { withBinary } from "@/server/database/binary";
import { inSlices } from "@/server/database/bulk";
import { db, transaction } from "@/server/database/client";

/** The most content that crosses in one query, so that none holds up the server or the embedded database for long. */
export const PART_BYTES = 256 * 1024;
/** A file this small costs no more than the row that it is in. */
const TINY_BYTES = 256;
/** How long new parts are kept for the transaction that will name them. */
const NAMED_WITHIN_MS = 3_600_000;

export type Stored = { partsId: string; digest: Buffer };
type Part = { partsId: string; start: number; content: Uint8Array };

/** Those that are left when as many as fit in one part have stayed in their rows. */
export function tooMuchForRows(contents: Uint8Array[]): Uint8Array[] {
  let bytes = 0;
  return contents
    .toSorted((a, b) => a.length - b.length)
    .filter(({ length }) => {
      bytes += length;
      return bytes > PART_BYTES && length > TINY_BYTES;
    });
}

/** Call it outside any transaction. Parts that no row comes to name are removed again. */
export async function storeParts(contents: Uint8Array[]): Promise<Map<Uint8Array, Stored>> {
  const stored = new Map<Uint8Array, Stored>();
  let [batch, bytes] = [[] as Part[], 0];
  for (const whole of new Set(contents)) {
    const [partsId, hash] = [randomUUID(), createHash("sha256")];
    for (let start = 0; start < whole.length; start += PART_BYTES) {
      const content = whole.subarray(start, start + PART_BYTES);
      hash.update(content);
      batch.push({ partsId, start, content });
      bytes += content.length;
      if (bytes < PART_BYTES) continue;
      await insertParts(batch);
      [batch, bytes] = [[], 0];
    }
    stored.set(whole, { partsId, digest: hash.digest() });
  }
  if (batch.length > 0) await insertParts(batch);
  return stored;
}

function insertParts(parts: Part[]): Promise<number> {
  let offset = 0;
  const rows = parts.map(({ partsId, start, content: { length } }) => {
    offset += length;
    return { parts_id: partsId, start, skip: offset - length, length };
  });
  return transaction((tx) =>
    withBinary(
      Buffer.concat(parts.map(({ content }) => content)),
      (bytes) => tx.$executeRaw`
        WITH part AS (
          SELECT * FROM json_to_recordset(${JSON.stringify(rows)}::json) AS part(parts_id uuid, start int, skip int, length int)
        ), noted AS (
          INSERT INTO loose_parts (parts_id, check_at)
          SELECT parts_id, ${new Date(Date.now() + NAMED_WITHIN_MS)} FROM part WHERE start = 0
        )
        INSERT INTO file_parts (parts_id, start, content)
        SELECT parts_id, start, substring(${bytes}::bytea FROM skip + 1 FOR length) FROM part`,
    ),
  );
}

/** SQL for some bytes, as base64, of the row `file`, whether they are in it or in parts. */
export function sliceOfFile(start: number, length: number): Prisma.Sql {
  return Prisma.sql`
    encode(CASE WHEN file.parts_id IS NULL THEN substring(file.content FROM ${start + 1}::int FOR ${length}::int) ELSE (
      SELECT coalesce(string_agg(
        substring(part.content FROM ${start + 1}::int - part.start FOR ${length}::int), ''::bytea ORDER BY part.start), '')
      FROM file_parts part
      WHERE part.parts_id = file.parts_id AND part.start > ${start - PART_BYTES}::int AND part.start < ${start + length}::int
    ) END, 'base64')`;
}

/** Whether this ASCII text is anywhere in them. */
export async function partsHold(partsId: string, bytes: number, text: string): Promise<boolean> {
  for (let start = 0; start < bytes; start += PART_BYTES) {
    const found = await db().$executeRaw`
      SELECT FROM file_parts part
      LEFT JOIN file_parts next ON next.parts_id = part.parts_id AND next.start = ${start + PART_BYTES}::int
      WHERE part.parts_id = ${partsId}::uuid AND part.start = ${start}::int AND position(convert_to(${text}, 'UTF8')
        IN part.content || coalesce(substring(next.content FOR ${text.length}::int), '')) > 0`;
    if (found > 0) return true;
  }
  return false;
}

export async function* linesOfParts(partsId: string, bytes: number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let begun = "";
  for (let start = 0; start < bytes; start += PART_BYTES) {
    const part = await db().filePart.findFirst({ where: { partsId, start } });
    if (!part) return;
    const [first = "", ...others] = decoder.decode(part.content, { stream: true }).split("\n");
    const lines = [begun + first, ...others];
    begun = lines.pop() ?? "";
    yield* lines;
  }
  yield begun;
}

/** SQL for the SHA-256 of a row's bytes. */
export const digestOf = (row: string): Prisma.Sql =>
  Prisma.raw(`CASE WHEN ${row}.parts_id IS NULL THEN sha256(${row}.content) ELSE ${row}.content END`);

/** Only a row that names parts can hand them on, so those that none has named for a while are unused for good. */
export async function removeUnusedParts(now: Date): Promise<void> {
  await inSlices(async (rows) => {
    const loose = await db().$queryRaw<{ id: bigint; partsId: string; isUsed: boolean }[]>`
      SELECT id, parts_id AS "partsId",
             EXISTS (SELECT FROM sandbox_files WHERE parts_id = loose.parts_id)
             OR EXISTS (SELECT FROM sandbox_originals WHERE parts_id = loose.parts_id)
             OR EXISTS (SELECT FROM attachment_contents WHERE parts_id = loose.parts_id)
             -- It was let go just now, and a copy that began before that may yet commit.
             OR EXISTS (SELECT FROM loose_parts WHERE parts_id = loose.parts_id AND id > loose.id AND check_at > ${now})
             AS "isUsed"
      FROM loose_parts loose WHERE check_at <= ${now} ORDER BY check_at LIMIT ${rows}`;
    if (loose.length === 0) return 0;
    const unused = loose.filter(({ isUsed }) => !isUsed).map(({ partsId }) => partsId);
    await removeInSlices("file_parts", Prisma.sql`parts_id = ANY(${unused}::uuid[])`);
    await db().looseParts.deleteMany({ where: { id: { in: loose.map(({ id }) => id) } } });
    return loose.length;
  });
}
