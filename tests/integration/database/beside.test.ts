import { setImmediate } from "node:timers/promises";
import { expect, inject, it } from "vitest";
import { eachSlice, inSlices } from "@/server/database/bulk";
import { db, transaction } from "@/server/database/client";
import { urgently } from "@/server/database/pool";
import { setUpApp } from "../../support/app";

setUpApp();

/** Takes every connection that a member can have, until the function that it returns is called. */
async function takeConnections() {
  let letGo: (value?: unknown) => void;
  const held = new Promise((resolve) => {
    letGo = resolve;
  });
  const holders = [];
  while (holders.length < (inject("database") === "postgres" ? 10 : 1))
    await new Promise((taken) => holders.push(transaction(() => Promise.all([taken(null), held]))));
  return () => Promise.all([letGo(), ...holders]);
}

it("lets a fire's queries go ahead of those that members asked first", async () => {
  const letGo = await takeConnections();
  const order: string[] = [];
  const ask = (who: string) => db().$queryRaw`SELECT 1`.then(() => order.push(who));
  const members = [ask("member"), ask("member")];
  await setImmediate();
  const fire = urgently(async () => {
    await ask("look");
    await transaction(async (tx) => order.push(`claim of ${await tx.task.count()}`));
  });

  // PostgreSQL has a connection to spare for it.
  await (inject("database") === "postgres" ? fire : setImmediate());
  await Promise.all([letGo(), fire, ...members]);

  expect(order).toEqual(["look", "claim of 0", "member", "member"]);
});

it("does bulk work whole, in slices of a bounded size", async () => {
  const items = Array.from({ length: 20_000 }, (_, n) => n);
  const slices: number[][] = [];
  await eachSlice(items, async (slice) => slices.push(slice));
  expect(slices.flat()).toEqual(items);
  expect(Math.max(...slices.map(({ length }) => length))).toBeLessThanOrEqual(1000);

  const allowed: number[] = [];
  expect(await inSlices(async (rows) => (allowed.push(rows) < 4 ? rows : 1), 3)).toBe(10);
  expect(allowed).toEqual([3, 3, 3, 3]);
});
