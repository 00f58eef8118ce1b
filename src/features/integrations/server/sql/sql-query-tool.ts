import pg from "pg";
import { z } from "zod";
import { defineTool, failure, type Tool } from "@/agent/tool";
import type { SqlConnection } from "@/generated/prisma/client";
import { unseal } from "@/server/sealing";
import { explainFault } from "../errors";
import { clip, PART_CHARS } from "../paging";
import { hiding, type Scrub } from "../secrets/scrub";
import { MAX_ROWS, type Rows, readRows } from "./client";
import { parseDatabaseUrl } from "./url";

// A read-only transaction still allows COPY to a file or a program, LOCK and PREPARE TRANSACTION.
// A comment within a comment is not skipped, since PostgreSQL would end it later than this does.
const QUERY = /^(?:[\s(]|--[^\r\n]*[\r\n]|\/\*(?:(?!\/\*|\*\/).)*\*\/)*(?:select|with|values|table|show|explain)\b/is;

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC } = pg.types.builtins;
const NUMBER_TYPES: number[] = [INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC];
const EXACT_DIGITS = 15;

function cell(value: string | null, type = 0): string {
  if (value === null) return "null";
  if (type === BOOL) return String(value === "t");
  return NUMBER_TYPES.includes(type) ? value : JSON.stringify(value);
}

function present({ columns, rows, hasMore }: Rows, scrub: Scrub): string {
  const lines: string[] = [];
  let room = PART_CHARS;
  for (const row of rows) {
    const line = scrub(`[${row.map((value, index) => cell(value, columns[index]?.dataTypeID)).join(",")}]`);
    if (line.length > room && lines.length > 0) break;
    lines.push(clip(line));
    room -= line.length + 1;
  }
  const count = `${lines.length} ${lines.length === 1 ? "row" : "rows"}`;
  const summary =
    hasMore || lines.length < rows.length
      ? `Only the first ${count} fit, and there are more. Aggregate, select less, or page with LIMIT and OFFSET.`
      : `${count}.`;
  return [`Columns: ${JSON.stringify(columns.map(({ name }) => name))}`, ...lines, summary].join("\n");
}

/** A number stays text if JavaScript would round it. */
function plainValue(value: string | null, type = 0): string | number | boolean | null {
  if (value === null) return null;
  if (type === BOOL) return value === "t";
  if (!NUMBER_TYPES.includes(type)) return value;
  const number = Number(value);
  const isExact =
    String(number) === value || value.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "").length <= EXACT_DIGITS;
  return isExact && Number.isFinite(number) ? number : value;
}

/** Each row by its columns' names. A name that comes again gets its column's number after it. */
function asData({ columns, rows, hasMore }: Rows): object {
  const names = columns.map(({ name }, index) =>
    columns.findIndex((column) => column.name === name) < index ? `${name}_${index + 1}` : name,
  );
  const asObject = (row: Rows["rows"][number]): object =>
    Object.fromEntries(row.map((value, index) => [names[index], plainValue(value, columns[index]?.dataTypeID)]));
  return { rows: rows.map(asObject), hasMore };
}

/** PostgreSQL names a table only for a column that is read as it is, and not for one that the query works out. */
function addressesStoredIn({ columns, rows }: Rows): string {
  const stored = rows.flatMap((row) => row.filter((_, index) => columns[index]?.tableID));
  return stored
    .flatMap((value) => value?.match(/https?:\/\/\S+|^[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]+(\/\S*)?$/gi) ?? [])
    .join("\n");
}

export function sqlQueryTool(connections: SqlConnection[], scrub: Scrub): Tool {
  const names = connections.map(({ name }) => name);
  return defineTool({
    name: "sql_query",
    description: [
      "Runs one read-only PostgreSQL statement: SELECT, WITH, VALUES, TABLE, SHOW or EXPLAIN.",
      `Returns the column names, then each row as a JSON array, up to ${MAX_ROWS} rows, so aggregate in SQL.`,
      "Nothing carries over between calls. Find tables and columns in information_schema.columns.",
      "Connections:",
      ...connections.map(({ name, description }) => `- ${JSON.stringify(name)} ${description}`.trim()),
    ].join("\n"),
    input: z.object({
      connection: z.enum(names).describe("The name of a connection"),
      sql: z.string().min(1).max(100_000).describe("Exactly one statement, with no parameters"),
    }),
    effect: () => ({ kind: "read" }),
    async run({ connection, sql }, signal) {
      const chosen = connections.find(({ name }) => name === connection);
      if (!chosen) return failure(`There is no such connection. Use one of: ${names.join(", ")}.`);
      if (!QUERY.test(sql) || sql.includes("\0")) {
        return failure("The connection is read-only. Send one SELECT, WITH, VALUES, TABLE, SHOW or EXPLAIN statement.");
      }
      const target = parseDatabaseUrl(unseal(chosen.sealedUrl, chosen.workspaceId));
      try {
        const found = await readRows(target, sql, signal);
        const storedAddresses = scrub(addressesStoredIn(found)).slice(0, PART_CHARS) || undefined;
        return { text: present(found, scrub), isError: false, data: asData(found), meta: { storedAddresses } };
      } catch (error) {
        if (error instanceof pg.DatabaseError && error.hint) error.message += `\nHint: ${error.hint}`;
        signal.throwIfAborted();
        return failure(`The query failed: ${explainFault(error, "en", hiding([target.password], scrub))}`);
      }
    },
  });
}
