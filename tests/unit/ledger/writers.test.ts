import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { root } from "../../support/programs";

// The type of `db()` stops a plain Prisma write. This finds the ways round it.
const WRITES = [
  /\b(?:insert\s+into|update|delete\s+from|merge\s+into|truncate)\s+(?:only\s+)?(?:public\.)?"?(?:runs|run_steps|step_replies)\b"?\s*(?:\w+\s+)?(?:set\b|\(|where\b|using\b|select\b|`)/i,
  /\b(?:run|runStep|stepReply)\.(?:create|update|upsert|delete)\w*\(/,
  /\b(?:runs?|steps):\s*\{\s*(?:create|update|upsert|delete|set|connect|disconnect)\w*:/,
];
const writes = (code: string) => WRITES.some((pattern) => pattern.test(code));

it.each([
  "sql`UPDATE runs SET status = 'failed'`",
  'sql`update "runs" run\n set quiet = true`',
  "sql`INSERT INTO run_steps (run_id) VALUES (1)`",
  "sql`DELETE FROM runs`",
  "(tx as PrismaClient).run.updateMany({})",
  "tx.task.update({ data: { runs: { deleteMany: {} } } })",
])("knows a write: %s", (code) => {
  expect(writes(code)).toBe(true);
});

it("finds runs written in the ledger, and nowhere else", () => {
  const files = ["src", "inngest"].flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const writers = files
    .filter((file) => /\.tsx?$/.test(file) && !file.startsWith("src/generated/"))
    .filter((file) => writes(readFileSync(path.join(root, file), "utf8")));
  expect(writers).toContain("src/ledger/finish.ts");
  expect(writers.filter((file) => !file.startsWith("src/ledger/"))).toEqual([]);
});
