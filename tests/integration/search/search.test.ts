import fc from "fast-check";
import { expect, it } from "vitest";
import { createConversation, listConversations } from "@/features/conversations/server/conversations";
import { createTopic, listTopics } from "@/features/conversations/server/topics";
import { searchWorkspace } from "@/features/search/server/search";
import { listTasks } from "@/features/tasks/server/read";
import { listMembers } from "@/features/team/server/list-members";
import { searchable } from "@/lib/searchable";
import { db } from "@/server/database/client";
import { at, givenTask, givenTeammate, setUpApp } from "../../support/app";

const app = setUpApp();

it("puts an exact name first, then names, then prompts, however many are newer", async () => {
  await givenTask(app.owner, { name: "Sales  report" }, at("07:00"));
  await givenTask(app.owner, { name: "Report on sales" }, at("07:01"));
  for (const n of [1, 2, 3, 4, 5, 6, 7])
    await givenTask(app.owner, { name: `Other ${n}`, prompt: "Send the sales report" }, at(`08:0${n}`));
  const { tasks } = await searchWorkspace(app.owner, { search: "sales report" });
  expect(tasks.map(({ name }) => name)).toEqual([
    "Sales  report",
    "Report on sales",
    ...[7, 6, 5, 4].map((n) => `Other ${n}`),
  ]);
});

it("puts a name of just the search's words first, in any order", async () => {
  await givenTask(app.owner, { name: "Café 50% report" }, at("07:00"));
  for (const n of [1, 2, 3, 4, 5, 6]) await givenTask(app.owner, { name: `Café 50% report ${n}` }, at(`08:0${n}`));
  expect((await searchWorkspace(app.owner, { search: "report  50% cafe" })).tasks[0].name).toBe("Café 50% report");
});

it.each([
  ["销售额（华东），KPI 达成 ✅", ["kpi 销售", "(华东),", "✅"]],
  ["ＫＰＩ 第１季度", ["kpi", "第1季度"]],
  ["It’s late… in Łódź", ["it's", "late...", "lodz"]],
])("finds the message %s however it is typed", async (text, hits) => {
  const { id } = await createConversation(app.owner, { title: "Chat" });
  await db().message.create({ data: { conversationId: id, role: "user", text } });
  for (const search of [...hits, "月报"])
    expect((await searchWorkspace(app.owner, { search })).conversations, search).toHaveLength(
      hits.includes(search) ? 1 : 0,
    );
});

it("puts a conversation's title before newer messages, and finds none of another's", async () => {
  const titled = await createConversation(app.owner, { title: "Budget" });
  await createConversation(await givenTeammate(app.owner), { title: "Budget" });
  const { id } = await createConversation(app.owner, { title: "Chat" });
  await db().message.create({ data: { conversationId: id, role: "user", text: "The büdget is late" } });
  expect((await searchWorkspace(app.owner, { search: "budget" })).conversations.map((found) => found.id)).toEqual([
    titled.id,
    id,
  ]);
});

it.each([
  ["Café Zürich Q3", ["zurich cafe", " CAFÉ   q3 ", "ｃａｆｅ　Ｑ３", "Zu\u0308rich"], ["cafe bern", "caf_", "%"]],
  ["ＫＰＩ 周报（华东）", ["kpi", "华东 周报", "周报(华东)"], ["月报"]],
  ["Łódź straße 50%", ["lodz strasse", "50%"], ["5%", "\\"]],
])("finds %s in every list, however it is typed", async (name, hits, misses) => {
  await givenTask(app.owner, { name });
  await createConversation(app.owner, { title: name });
  await createTopic(app.owner, { name });
  await db().user.update({ where: { id: app.owner.userId }, data: { name, email: "o@example.com" } });
  for (const search of [...hits, ...misses]) {
    const lists = [listTasks, listConversations, listTopics, listMembers];
    const pages = await Promise.all(lists.map((list) => list(app.owner, { search, limit: 10 })));
    const counts = pages.map(({ items }) => items.length);
    expect(counts, search).toEqual(lists.map(() => (hits.includes(search) ? 1 : 0)));
  }
});

it("folds text the same in the database as in the source", async () => {
  const letter = fc.oneof(
    fc.integer({ min: 0x20, max: 0x17f }),
    fc.integer({ min: 0xff01, max: 0xff9f }),
    fc.constantFrom(0x301, 0x2019, 0x3000, 0x4e2d, 0xd55c, 0x1ec7, 0x1f600),
  );
  const texts = fc.sample(fc.array(letter), { seed: 7, numRuns: 500 }).map((codes) => String.fromCodePoint(...codes));
  const rows = await db().$queryRaw<{ text: string }[]>`SELECT searchable(unnest(${texts}::text[])) AS text`;
  expect(rows.map(({ text }) => text)).toEqual(texts.map(searchable));
});
