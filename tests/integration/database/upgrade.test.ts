import { readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, inject, it } from "vitest";
import { scheduledRun } from "@/ledger/enqueue";
import { openBackup } from "@/server/database/backup/format";
import { restoreBackup } from "@/server/database/backup/restore";
import { db } from "@/server/database/client";
import { type OpenDatabase, openDatabase, withConnection } from "@/server/database/open";
import { log } from "@/server/log";
import { loadSettings } from "@/server/settings";
import { DUMP_ENV, DUMPS_FOLDER } from "../../support/dumps";
import { root } from "../../support/programs";
import { freshStorage } from "../../support/storage";

// The data of 0.1.0, with some rows changed to hold what that version kept in the open.

type Row = Record<string, string | null>;
const reason = (code: string, values: object) => JSON.stringify({ code, values });
const refused = reason("modelRefused", { model: "m", detail: "Said" });
const live = { conversation_id: "01a2b1dd-4c58-738e-ae7c-3cc410b7ae5f", pruned: "f" };
const manual = { trigger: "manual", via_url: "f", is_test: "f", queued_by_run_id: null, rules: null };
const PARENT = "01a2b1dd-0000-7000-8000-000000000001";

/** For each table, the changes to its rows in turn. The last applies to all the rest. */
const CHANGES: Record<string, Row[]> = {
  runs: [
    { ...live, task_name: "kept", reason: refused },
    { ...live, task_name: "looped", reason: reason("loop", { tool: "Said", calls: 5 }) },
    { task_name: "deleted", reason: refused, conversation_id: null },
    { ...live, task_name: "pruned", reason: refused, pruned: "t" },
    { task_name: "waiting", reason: reason("needsApproval", { tool: "http_request" }) },
    { task_name: "by url", trigger: "manual", via_url: "t", is_test: "f", trigger_body: "Body" },
    { task_name: "by agent", ...manual, queued_by_run_id: PARENT },
    { task_name: "resumed", ...manual, rules: JSON.stringify({ resumes: [live.conversation_id, PARENT] }) },
    { task_name: "tried", ...manual, is_test: "t" },
    { task_name: "beat", ...manual, is_heartbeat: "t", rules: JSON.stringify({ quiet: true }) },
    {},
  ],
  channels: [{ last_error: "HTTP 400: Said" }, { last_error: "Said" }],
  run_steps: [{ kind: "tool", name: "sql_query" }],
  sandbox_files: [{ path: "uploads/pay.csv" }, {}],
};

function changedDump() {
  let [changes, columns]: [Row[], string[]] = [[], []];
  const lines = gunzipSync(readFileSync(path.join(DUMPS_FOLDER, "0.1.0.jsonl.gz")))
    .toString()
    .trim()
    .split("\n");
  const changed = lines.map((line) => {
    const entry = JSON.parse(line);
    if (entry.table) [changes, columns] = [[...(CHANGES[entry.table] ?? [{}])], entry.columns];
    if (!Array.isArray(entry)) return line;
    const change = changes.length > 1 ? changes.shift() : changes[0];
    return JSON.stringify(columns.map((column, place) => (column in change ? change[column] : entry[place])));
  });
  return Readable.from([gzipSync(`${changed.join("\n")}\n`)]);
}

let database: OpenDatabase;
beforeAll(async () => {
  log.level = "silent";
  const settings = loadSettings({ ...(await freshStorage(inject("database"))), ...DUMP_ENV });
  const backup = await openBackup(changedDump());
  await withConnection(settings, root, (client) => restoreBackup(client, backup, { root }));
  database = await openDatabase(settings, root);
});
afterAll(() => database?.close());

it("moves outside text into a quote, and drops it where its conversation or trace has gone", async () => {
  const reasons = Object.fromEntries((await db().run.findMany()).map((run) => [run.taskName, run.reason]));
  const unquoted = { code: "modelRefused", values: { model: "m" } };
  expect(reasons.kept).toEqual({ ...unquoted, quote: "Said" });
  expect(reasons.looped).toEqual({ code: "loop", values: { calls: 5 }, quote: "Said" });
  expect([reasons.deleted, reasons.pruned]).toEqual([unquoted, unquoted]);
  expect(reasons.waiting).toEqual({ code: "needsApproval", values: { tool: "http_request" } });
  expect((await db().inboxItem.findMany()).map((item) => item.reason)).toContainEqual({
    code: "alertFailed",
    cause: { code: "reportedFailure", values: {}, quote: "The source is down" },
  });
  expect((await db().channel.findMany()).map(({ lastError }) => lastError).sort()).toEqual(["", "HTTP 400"]);
});

it("marks what earlier runs read, and where they left it", async () => {
  const runs = await db().run.findMany({ include: { steps: true, conversation: true } });
  const [readers, others] = [true, false].map((hasRead) => runs.filter(({ steps }) => steps.length > 0 === hasRead));
  expect(new Set(readers.map((run) => `${run.privateData} ${(run.conversation ?? run).privateData}`))).toEqual(
    new Set(["database database"]),
  );
  expect(others.flatMap(({ privateData }) => privateData)).toEqual([]);
  expect((await db().taskMemory.findFirst({ where: { notes: { not: "" } } })).privateData).toEqual([
    "database",
    "carried",
  ]);
  expect((await db().sandboxFile.findFirst({ where: { path: "uploads/pay.csv" } })).privateData).toEqual(["upload"]);
});

it("turns a run's flags into its origin and parent, and gives each fire its key", async () => {
  const runs = await db().run.findMany();
  expect(Object.fromEntries(runs.map((run) => [run.taskName, run]))).toMatchObject({
    "by url": { origin: "url", payload: "Body", whenBusy: "retry", dedupeKey: null },
    "by agent": { origin: "agent", parentRunId: PARENT },
    resumed: { origin: "resume", parentRunId: PARENT },
    tried: { origin: "test", parentRunId: null },
    beat: { origin: "manual", rules: { quiet: true, isHeartbeat: true } },
  });
  const fires = runs.filter(({ origin }) => origin === "scheduled");
  expect(fires).not.toEqual([]);
  for (const { taskId, scheduledFor, dedupeKey, whenBusy } of fires)
    expect(scheduledRun(taskId, scheduledFor)).toMatchObject({ dedupeKey, whenBusy });
});
