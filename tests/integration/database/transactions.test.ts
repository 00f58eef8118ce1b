import pg from "pg";
import { expect, inject, it, onTestFinished, vi } from "vitest";
import { db, transaction } from "@/server/database/client";
import { setUpApp } from "../../support/app";

setUpApp();

it("sends a transaction's queries one at a time, though Prisma asks for relations all at once", async () => {
  const { query } = pg.Client.prototype;
  const busy = new Set<pg.Client>();
  let overlaps = 0;
  const spy = vi.spyOn(pg.Client.prototype, "query").mockImplementation(function (this: pg.Client, ...args) {
    const result = query.apply(this, args);
    if (busy.has(this)) overlaps += 1;
    // The pool's own queries take a callback.
    if (result) busy.add(this);
    return result?.finally(() => busy.delete(this));
  });
  onTestFinished(() => spy.mockRestore());

  const include = { members: true, agents: true, tasks: true };
  const workspace = await transaction((tx) => tx.workspace.findFirstOrThrow({ include }));

  expect(workspace).toMatchObject({ members: [{ role: "owner" }], agents: [{ name: "default" }], tasks: [] });
  expect(overlaps).toBe(0);
});

it.runIf(inject("database") === "postgres")("fails a test whose query bypasses the transaction around it", async () => {
  await expect(transaction(() => db().user.count())).rejects.toThrow("would hang the embedded database");
});
