import fc from "fast-check";
import { expect, it } from "vitest";
import type { ListTasks } from "@/features/tasks/schema";
import { deleteTask, updateTask } from "@/features/tasks/server/change";
import { TRIED_FIRST } from "@/features/tasks/server/order";
import { listTasks } from "@/features/tasks/server/read";
import { db } from "@/server/database/client";
import { at, cron, givenOutsider, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";
import { COPY_TASK } from "../../support/crowd";
import { indexEverything } from "../../support/search";

const app = setUpApp();

async function namesOnEveryPage(input: Omit<ListTasks, "cursor">) {
  const names: string[] = [];
  let cursor: string | null = null;
  do {
    const page = await listTasks(app.owner, { ...input, cursor });
    names.push(...page.items.map(({ name }) => name));
    cursor = page.nextCursor;
  } while (cursor);
  return names;
}

async function givenMixedTasks() {
  const once = { kind: "once", runAt: "2024-03-04T08:30:00Z" } as const;
  await givenTask(app.owner, { name: "d noon", schedule: cron("0 12 * * *") }, at("08:00"));
  await givenTask(app.owner, { name: "e paused", schedule: cron("0 9 * * *"), enabled: false }, at("08:01"));
  await givenTask(app.owner, { name: "b done", schedule: once, type: "text" }, at("08:02"));
  await givenTask(app.owner, { name: "c ten", schedule: cron("0 10 * * *"), type: "text" }, at("08:03"));
  await givenTask(app.owner, { name: "a noon", schedule: cron("0 12 * * *") }, at("08:03"));
  await tick(at("08:30"));
}

it.each([
  [undefined, ["a noon", "c ten", "b done", "e paused", "d noon"]],
  ["oldest", ["d noon", "e paused", "b done", "c ten", "a noon"]],
  ["name", ["a noon", "b done", "c ten", "d noon", "e paused"]],
  ["nextRun", ["c ten", "d noon", "a noon", "b done", "e paused"]],
] as const)("sorts by %s alike at every page size", async (sort, expected) => {
  await givenMixedTasks();
  for (const limit of [1, 2, 3, 4, 5, 6]) expect(await namesOnEveryPage({ sort, limit })).toEqual(expected);
});

it("sorts names whatever their case and accents, also after a rename", async () => {
  const { id } = await givenTask(app.owner, { name: "Alerts" });
  for (const name of ["Weekly", "backup", "Études"]) await givenTask(app.owner, { name });
  await updateTask(app.owner, { id, name: "zones" });
  expect(await namesOnEveryPage({ sort: "name", limit: 2 })).toEqual(["backup", "Études", "Weekly", "zones"]);
});

it("pages through any names, repeated ones too, and lists each task once", async () => {
  const name = fc.oneof(fc.constantFrom("same", "two  spaces", "日报"), fc.string({ unit: "grapheme", minLength: 1 }));
  for (const text of fc.sample(name, { seed: 7, numRuns: 25 })) await givenTask(app.owner, { name: text });
  const whole = await namesOnEveryPage({ sort: "name", limit: 100 });
  expect(whole).toHaveLength(25);
  expect(await namesOnEveryPage({ sort: "name", limit: 1 })).toEqual(whole);
});

it("goes on from a cursor whose task has been deleted", async () => {
  const first = await givenTask(app.owner, { name: "a" });
  await givenTask(app.owner, { name: "b" });
  const { nextCursor: cursor } = await listTasks(app.owner, { sort: "name", limit: 1 });
  await deleteTask(app.owner, first);
  expect((await listTasks(app.owner, { sort: "name", limit: 1, cursor })).items).toMatchObject([{ name: "b" }]);
});

it("combines filters with any sort", async () => {
  await givenMixedTasks();
  expect(await namesOnEveryPage({ status: "paused", sort: "nextRun", limit: 1 })).toEqual(["e paused"]);
  expect(await namesOnEveryPage({ status: "active", type: "text", limit: 1 })).toEqual(["c ten"]);
  expect(await namesOnEveryPage({ search: "noon", sort: "name", limit: 1 })).toEqual(["a noon", "d noon"]);
});

it("searches names and prompts in any case, with wildcards as text", async () => {
  await givenTask(app.owner, { name: "Disk check", prompt: "Warn at 90%" });
  await givenTask(app.owner, { name: "Backup", prompt: "Copy the DISK, 900 GB" });
  await givenTask(await givenOutsider(), { name: "Their disk" });
  expect(await namesOnEveryPage({ search: "disk", limit: 1 })).toEqual(["Backup", "Disk check"]);
  expect(await namesOnEveryPage({ search: "90%", limit: 1 })).toEqual(["Disk check"]);
});

it("filters by owner, also one who has left, and never beyond the workspace", async () => {
  const [member, outsider] = [await givenTeammate(app.owner), await givenOutsider()];
  await givenTask(app.owner, { name: "Mine" });
  await givenTask(member, { name: "Theirs" });
  await givenTask(outsider);
  await db().member.deleteMany({ where: { userId: member.userId } });
  const ownedBy = (owner: string) => namesOnEveryPage({ owner, limit: 10 });

  expect(await ownedBy("me")).toEqual(["Mine"]);
  expect(await ownedBy(member.userId)).toEqual(["Theirs"]);
  expect(await ownedBy(outsider.userId)).toEqual([]);
  expect(await ownedBy("nobody")).toEqual([]);
});

it("names the field for an unknown sort or status, and for a cursor from another order", async () => {
  await givenMixedTasks();
  const rest = await restAs(app.owner);
  const { nextCursor } = (await rest("GET", "/tasks?sort=name&limit=1")).body;
  const refusals = {
    "sort=size": "sort",
    "status=deleted": "status",
    [`sort=oldest&cursor=${nextCursor}`]: "cursor",
    [`sort=nextRun&cursor=${nextCursor}`]: "cursor",
    [`cursor=${nextCursor}`]: "cursor",
    "sort=name&cursor=nonsense": "cursor",
  };
  for (const [query, field] of Object.entries(refusals))
    expect(await rest("GET", `/tasks?${query}`)).toMatchObject({ status: 400, body: { field } });
});

it("finds rare words behind a crowd of tasks, whether they are indexed, queued or just edited", async () => {
  const { id } = await givenTask(app.owner, { name: "A crowd", prompt: "Hi" }, at("08:05"));
  const edited = await givenTask(app.owner, { name: "X edited", prompt: "The zeppelin" }, at("08:00"));
  await givenTask(app.owner, { name: "Y indexed", prompt: "A Zéppelin, 50% full" }, at("08:01"));
  await givenTask(await givenOutsider(), { name: "Others' zeppelin" });
  await indexEverything();
  await db().$executeRawUnsafe(COPY_TASK, id, TRIED_FIRST);
  await givenTask(app.owner, { name: "Z queued zeppelin" }, at("08:02"));
  await db().task.update({ where: { id: edited.id }, data: { prompt: "The balloon" } });

  expect(await namesOnEveryPage({ search: "zeppelin", limit: 1 })).toEqual(["Z queued zeppelin", "Y indexed"]);
  expect(await namesOnEveryPage({ search: "zeppelin", sort: "name", limit: 1 })).toEqual([
    "Y indexed",
    "Z queued zeppelin",
  ]);
  expect(await namesOnEveryPage({ search: "50% ZEP", limit: 5 })).toEqual(["Y indexed"]);
  expect(await namesOnEveryPage({ search: "balloon", limit: 5 })).toEqual(["X edited"]);
});
