// One large workspace, with an owner who sees most of it and a newcomer who sees next to nothing.
import pg from "pg";
import type { Caller } from "@/access/caller";
import { storedForm } from "@/features/accounts/server/api-keys";
import { createChannel } from "@/features/channels/server/channels";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import { indexEverything } from "../../tests/support/search";
import { addTasks } from "../fill";
import { historyOf, NEWCOMER } from "./history";

export const NEWCOMER_KEY = "newcomer-key-0123456789-0123456789-01";
const MEMBERS = 21;
const CHANNELS = 7;
const LARGE_TABLES = ["runs", "conversations", "messages", "inbox_items", "deliveries", "audit_events"];

/** Indexing every text would take an hour, and the part `search` times that index at size. */
const QUEUE_FOR_SEARCH = [
  "SELECT queue_for_search('{task_name,task}', ARRAY(SELECT id FROM tasks ORDER BY created_at))",
  "SELECT queue_for_search('{title}', ARRAY(SELECT id FROM conversations ORDER BY id DESC LIMIT 3000))",
  "SELECT queue_for_search('{message}', ARRAY(SELECT id FROM messages ORDER BY id DESC LIMIT 3000))",
  "SELECT queue_for_search('{result}', ARRAY(SELECT id FROM runs ORDER BY id DESC LIMIT 3000))",
];

/** Each has the owner's password. */
async function addMembers({ workspaceId, userId }: Caller): Promise<void> {
  const { passwordHash } = await db().user.findUniqueOrThrow({ where: { id: userId } });
  for (const email of [NEWCOMER, ...Array.from({ length: MEMBERS }, (_, n) => `member${n}@example.com`)]) {
    const memberships = { create: { workspaceId, role: "member" as const } };
    const { id } = await db().user.create({ data: { email, name: email, passwordHash, timezone: "UTC", memberships } });
    if (email === NEWCOMER)
      await db().apiKey.create({ data: { workspaceId, userId: id, name: "Bench", ...storedForm(NEWCOMER_KEY) } });
  }
}

export async function fillWorkspace(owner: Caller, tasks: number): Promise<void> {
  await addMembers(owner);
  // Nothing is pending, so nothing is ever sent.
  for (let n = 0; n < CHANNELS; n += 1)
    await createChannel(owner, { kind: "webhook", name: `Hook ${n}`, url: "https://hooks.example.com/" });
  await addTasks(owner, 10);

  const client = new pg.Client(settings().DATABASE_URL);
  await client.connect();
  try {
    // Checking each row's references, and indexing it as it comes, would take most of the time.
    await client.query(`SET session_replication_role = replica; SET TimeZone = 'UTC'; SET jit = off;
                        SET work_mem = '256MB'; SET maintenance_work_mem = '512MB'; SET temp_buffers = '512MB'`);
    const { rows: indexes } = await client.query(
      "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY($1) AND indexname NOT LIKE '%_pkey'",
      [LARGE_TABLES],
    );
    for (const statement of [
      ...indexes.map(({ indexname }) => `DROP INDEX ${indexname}`),
      ...historyOf(tasks),
      ...indexes.map(({ indexdef }) => indexdef),
      ...QUEUE_FOR_SEARCH,
      "ANALYZE",
    ])
      await client.query(statement);
  } finally {
    await client.end();
  }
  await indexEverything();
}
