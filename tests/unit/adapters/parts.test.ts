import { expect, it } from "vitest";
import type { Adapter, Message } from "@/adapters/adapter";
import { ADAPTERS } from "@/adapters/adapters";
import { discord } from "@/adapters/discord";
import { partsOf } from "@/adapters/parts";

const rows = Array.from({ length: 300 }, (_, row) => `| ${row} | **苹果** |`);
const table: Message = { type: "result", title: "Stock", markdown: ["| a | b |", "|---|---|", ...rows].join("\n") };

it.each(ADAPTERS)("gives the parts that $kind itself would", async (adapter) => {
  expect(await partsOf(adapter, table)).toEqual(adapter.split(table));
});

it("renders a long message once for ten destinations, and not on this thread", async () => {
  const notHere: Adapter = { ...discord, split: () => expect.unreachable() };
  const message = { ...table, title: "Ten" };
  const answers = await Promise.all(Array.from({ length: 10 }, () => partsOf(notHere, { ...message })));
  expect(new Set([...answers, await partsOf(notHere, message)]).size).toBe(1);
  expect(await partsOf(notHere, { ...message, title: "Other" })).not.toEqual(answers[0]);
});

it("passes on a thread's failure, and goes on working", async () => {
  await expect(partsOf({ ...discord, kind: "pigeon" }, table)).rejects.toThrow("pigeon");
  expect(await partsOf(discord, { ...table, title: "After" })).not.toEqual([]);
});
