import { AsyncLocalStorage } from "node:async_hooks";
import { inject } from "vitest";
import type { PrismaClient } from "@/generated/prisma/client";
import { openDatabase } from "@/server/database/open";
import { processWide } from "@/server/process-wide";
import { loadSettings } from "@/server/settings";
import { root } from "./programs";
import { freshStorage } from "./storage";

const current = processWide<{ client?: PrismaClient }>("database", () => ({}));
const surrounding = new AsyncLocalStorage<{ isOpen: boolean }>();

/**
 * The embedded database has one connection, so it hangs on a query that bypasses the transaction around it. This makes
 * that an error on PostgreSQL too, where most tests run alone.
 */
function refusingBypasses(client: PrismaClient) {
  const $transaction = (work) =>
    client.$transaction((tx) => {
      const state = { isOpen: true };
      return surrounding.run(state, async () => work(tx)).finally(() => Object.assign(state, { isOpen: false }));
    });
  return new Proxy(client, {
    get(_client, name) {
      if (surrounding.getStore()?.isOpen)
        throw new Error(`db().${String(name)} inside a transaction would hang the embedded database. Use its tx.`);
      return name === "$transaction" ? $transaction : client[name];
    },
  });
}

/** Starts `work` as another request would, from inside a transaction that doesn't wait for it. */
export const concurrently = <Result>(work: () => Result) => surrounding.run({ isOpen: false }, work);

async function openFresh() {
  const storage = await freshStorage(inject("database"));
  const { close } = await openDatabase(loadSettings(storage), root);
  if (storage.DATABASE_URL) current.client = refusingBypasses(current.client);
  return { storage, close, client: current.client };
}

let kept: Awaited<ReturnType<typeof openFresh>> | undefined;

/** Opens an empty database and returns its settings. A new one costs more than most files' tests, so a worker keeps it. */
export async function borrowDatabase() {
  // A file that ran in between may have opened a database of its own.
  if (!kept || kept.client !== current.client) {
    await kept?.close();
    kept = await openFresh();
  } else {
    const tables = await kept.client.$queryRaw<{ name: string }[]>`
      SELECT relid::regclass::text AS name FROM pg_stat_user_tables WHERE relname <> '_prisma_migrations'`;
    await kept.client.$executeRawUnsafe(`TRUNCATE ${tables.map(({ name }) => name).join(", ")}`);
  }
  return kept.storage;
}
