import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { keepUp } from "@/engine/upkeep/upkeep";
import { decideApproval, listApprovals } from "@/features/approvals/server/approvals";
import { removeLink } from "@/features/bots/server/links";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { addTopicMember, removeTopicMember } from "@/features/conversations/server/topic-members";
import { updateTopic } from "@/features/conversations/server/topics";
import { changeHeartbeat } from "@/features/heartbeat/server/change";
import { getAgentWithHeartbeat } from "@/features/heartbeat/server/read";
import { changesToSave } from "@/features/heartbeat/ui/values";
import { db } from "@/server/database/client";
import { at, finish, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { directWith, GROUP, givenBot } from "../../support/chats";
import { serveOnLoopback } from "../../support/net";
import { call, inTurn } from "../../support/scripts";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });

const CHECKLIST = "# Checks\n- Anything urgent?";
const change = (heartbeat: object, now = at("08:00"), actor = app.owner) =>
  changeHeartbeat(callerOf(actor, now), { id: "default", heartbeat });
const turnOn = (more = {}) => change({ enabled: true, every: "1h", checklist: CHECKLIST, ...more });
const read = async () => (await getAgentWithHeartbeat(app.owner, { id: "default" })).heartbeat;
const beats = async (actor = app.owner) => runsOf(actor, { id: (await read()).taskId });
const results = () => db().inboxItem.count({ where: { kind: "result" } });

async function beatAt(time: string, actor = app.owner) {
  await tick(at(time));
  await finish((await beats()).at(-1).id, () => at(time));
  return (await beats(actor)).at(-1);
}

describe("a beat", () => {
  it("sends the checklist as it now stands, whole, and keeps its rhythm", async () => {
    await turnOn();
    await beatAt("09:00");
    expect((await change({ checklist: "- Something else" }, at("09:30"))).nextRunAt).toBe(at("10:00").toISOString());
    await beatAt("10:00");
    expect(app.model.requests.map(({ prompt }) => prompt)).toEqual([CHECKLIST, "- Something else"]);
  });

  it("costs the same at each of a day's 48 quiet beats, and remembers the news before them", async () => {
    const checklist = Array.from({ length: 12 }, (_, n) => `- Check ${n}: ${"look at the queue ".repeat(4)}`).join(
      "\n",
    );
    await turnOn({ every: "30m", checklist });
    const sizes = [];
    for (let beat = 1; beat <= 50; beat++) {
      app.model.script = () => (beat <= 2 ? `Disk ${beat} is full` : call("nothing_to_report"));
      const now = new Date(+at("08:00") + beat * 1_800_000);
      await tick(now);
      await finish((await db().run.findFirst({ where: { status: "running" } })).id, () => now);
      sizes.push(JSON.stringify(app.model.requests.at(-1).body.messages.slice(1)).replace(/Tuesday/g, "Monday").length);
    }
    expect(await db().run.count({ where: { status: "succeeded", quiet: true } })).toBe(48);
    expect(new Set(sizes.slice(2)).size).toBe(1);
    const last = JSON.stringify(app.model.requests.at(-1).body.messages);
    expect(last).toMatch(/Disk 1 is full.*Disk 2 is full/);
    expect(last.match(/Check 11/g)).toHaveLength(1);
  });

  it("calls no model for an empty checklist", async () => {
    await turnOn({ checklist: "# Checks\n\n<!-- - Mail -->\n" });
    expect(await beatAt("09:00")).toMatchObject({ status: "succeeded", quiet: true });
    expect([app.model.requests.length, await results()]).toEqual([0, 0]);
  });

  it("keeps to its owner's active hours across midnight and a clock change, and misses nothing outside them", async () => {
    // In Berlin, 03:00 becomes 02:00 on this night, so the hours last from 20:00 to 04:00 UTC.
    const noon = Date.parse("2024-10-26T12:00Z");
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "Europe/Berlin" } });
    const nightly = { enabled: true, every: "4h", activeHours: { start: "22:00", end: "05:00" } };
    await change(nightly, new Date(noon), { ...app.owner, timezone: "Europe/Berlin" });
    for (let hour = 1; hour <= 33; hour++) {
      const now = new Date(noon + hour * 3_600_000);
      await tick(now);
      for (const { id } of await db().run.findMany({ where: { status: "running" } })) await finish(id, () => now);
    }
    expect((await beats()).map(({ scheduledFor, status }) => `${scheduledFor.slice(8, 16)} ${status}`)).toEqual(
      ["26T20:00", "27T00:00", "27T04:00", "27T21:00"].map((time) => `${time} succeeded`),
    );
  });

  it("says nothing when there is nothing to report", async () => {
    app.model.script = inTurn(call("nothing_to_report"));
    await turnOn();
    expect(await beatAt("09:00")).toMatchObject({ status: "succeeded", quiet: true });
    expect(await results()).toBe(0);
  });

  it("leads to no other beat when it runs a tool", async () => {
    app.model.script = inTurn(call("list_tasks"), "All is well");
    await turnOn();
    for (const time of ["09:00", "09:01", "09:59", "10:00", "10:30"]) await beatAt(time);
    expect(await beats()).toMatchObject(
      ["09:00", "10:00"].map((time) => ({ scheduledFor: at(time).toISOString(), status: "succeeded" })),
    );
  });

  it("gives way to its owner's live chat", async () => {
    await turnOn();
    const { id } = await createConversation(app.owner, {});
    const { runId } = await sendMessage(callerOf(app.owner, at("08:59")), { id, text: "Hello" });
    await tick(at("08:59"));
    await tick(at("09:00"));
    expect(await beats()).toMatchObject([{ status: "claimed" }]);
    await finish(runId, () => at("09:00:05"));
    expect(await beatAt("09:00:06")).toMatchObject({ status: "succeeded" });
  });

  it("goes on in a new conversation when its own is deleted", async () => {
    await turnOn();
    const { conversationId } = await beatAt("09:00");
    await deleteConversation(callerOf(app.owner, at("09:30")), { id: conversationId });
    expect(await beatAt("10:00")).toMatchObject({ scheduledFor: at("10:00").toISOString(), status: "succeeded" });
  });
});

describe("a writing tool", () => {
  let posts = 0;
  let api: Awaited<ReturnType<typeof serveOnLoopback>>;
  beforeAll(async () => {
    api = await serveOnLoopback((_, response) => response.end(`Posted ${++posts}`));
  });
  afterAll(() => api.stop());

  it("waits for approval, and one approval allows one call", async () => {
    const post = call("http_request", { method: "POST", url: api.url, body: "Hi" });
    app.model.script = inTurn(post, post, "Done");
    await turnOn();
    const { id: runId, status } = await beatAt("09:00");
    expect([status, posts]).toEqual(["waiting", 0]);
    const [{ id }] = await listApprovals(app.owner, { runId });
    await decideApproval(callerOf(app.owner, at("09:01")), { id, decision: "once" });
    expect([(await beatAt("09:02")).status, posts]).toEqual(["waiting", 1]);
  });
});

describe("its target", () => {
  async function givenVisits(...chats: (typeof GROUP)[]) {
    const bot = await givenBot(app.owner);
    await bot.link(app.owner, "a");
    for (const [place, chat] of chats.entries()) await bot.say("a", "/help", { chat, now: at(`07:0${place}`) });
    return bot;
  }
  const DIRECT = directWith("a");
  const sentTo = async () => (await db().delivery.findMany({ where: { kind: "result" } })).map(({ toChat }) => toChat);

  it.each([
    [{ target: "main" }, [DIRECT], 0, []],
    [{ target: "inbox" }, [DIRECT], 1, []],
    [{ target: "last" }, [], 1, []],
    [{ target: "last" }, [GROUP], 1, []],
    [{ target: "last" }, [DIRECT, GROUP], 0, [DIRECT.id]],
    [{ target: "last", allowGroupChats: true }, [DIRECT, GROUP], 0, [GROUP.id]],
  ])("%j, after speaking in %j", async (settings, chats, inInbox, reached) => {
    await givenVisits(...chats);
    await turnOn(settings);
    expect(await beatAt("09:00")).toMatchObject({ status: "succeeded" });
    expect(await results()).toBe(inInbox);
    expect(await sentTo()).toEqual(reached);
  });

  it.each<[string, (topicId: string) => Promise<unknown>]>([
    ["its topic is archived", (id) => updateTopic(app.owner, { id, archived: true })],
    [
      "its owner has left the topic",
      async (id) => {
        await addTopicMember(app.owner, { id, userId: (await givenTeammate(app.owner)).userId });
        await removeTopicMember(app.owner, { id, userId: app.owner.userId });
      },
    ],
  ])("passes over a group when %s", async (_, lose) => {
    const bot = await givenVisits(DIRECT, GROUP);
    await turnOn({ target: "last", allowGroupChats: true });
    await lose((await bot.chat()).topicId);
    await beatAt("09:00");
    expect(await sentTo()).toEqual([DIRECT.id]);
  });

  it("falls back to the inbox once the owner's account is unlinked", async () => {
    await givenVisits(DIRECT);
    await turnOn({ target: "last" });
    await removeLink(app.owner, await db().chatUser.findFirstOrThrow());
    await beatAt("09:00");
    expect([await sentTo(), await results()]).toEqual([[], 1]);
  });
});

describe("its owner", () => {
  it("stays when another admin only switches it off, and changes when they turn it on", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const on = await turnOn();
    expect(await change(on, at("08:10"), admin)).toEqual(on);
    expect(await change({ enabled: false }, at("08:10"), admin)).toMatchObject({ enabled: false, owner: on.owner });
    expect(await change({ enabled: true }, at("08:20"), admin)).toMatchObject({
      enabled: true,
      owner: { id: admin.userId },
    });
  });

  it("becomes the admin who edits it, who inherits neither conversation nor permission to post in groups", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    await turnOn({ allowGroupChats: true });
    await beatAt("09:00");
    const taken = await change({ checklist: "- Mine now" }, at("09:00:30"), admin);
    expect(taken).toMatchObject({ enabled: true, owner: { id: admin.userId }, allowGroupChats: false });
    expect(await beatAt("10:00:30", admin)).toMatchObject({ output: "Answer to: - Mine now" });
    expect((await beats()).map(({ output }) => output !== null)).toEqual([true, false]);
    expect(JSON.stringify(app.model.requests.at(-1).body.messages)).not.toContain("Anything urgent");
  });

  it.each([
    ["an edit", "last", { checklist: "- Mine now" }, undefined, true],
    ["switching it on", "last", null, true, true],
    ["unticking it", "last", { allowGroupChats: false }, undefined, false],
    ["an edit while it is hidden", "inbox", { checklist: "- Mine now" }, undefined, false],
  ])("stores the form's box for groups as shown, when taken over by %s", async (_, target, edits, enabled, isKept) => {
    const admin = await givenTeammate(app.owner, "admin");
    const shown = await turnOn({ enabled: false, target, allowGroupChats: true });
    const sent = changesToSave(shown, edits && { edits, version: shown.version }, enabled);
    const taken = await change(sent, at("09:00"), admin);
    expect(taken).toMatchObject({ owner: { id: admin.userId }, allowGroupChats: isKept });
  });

  it("takes its hours along to a new zone", async () => {
    expect((await turnOn({ every: "1d", activeHours: { start: "9am", end: "18:00" } })).nextRunAt).toBe(
      at("09:00").toISOString(),
    );
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "America/New_York" } });
    for (const time of ["08:30", "08:31"]) await keepUp(at(time));
    expect(await read()).toMatchObject({ timezone: "America/New_York", nextRunAt: at("14:00").toISOString() });
  });
});

it("is read and changed on its agent by REST, and kept apart from the tasks", async () => {
  const rest = await restAs(app.owner);
  const patch = (body: object) => rest("PATCH", "/agents/default", body);
  const budget = { period: "day", tokens: 500_000 };
  expect((await rest("GET", "/agents/default")).body.heartbeat).toMatchObject({
    enabled: false,
    every: "6h",
    taskId: null,
    budget,
  });

  expect(await patch({ instructions: "New", heartbeat: { every: "often" } })).toMatchObject({
    status: 400,
    body: { field: "heartbeat.every" },
  });
  const answers = await Promise.all([1, 2].map(() => patch({ heartbeat: { enabled: true, every: "2h30m" } })));
  const { instructions, heartbeat } = answers[0].body;
  expect([instructions, answers[1].body.heartbeat]).toEqual(["", heartbeat]);

  const path = `/tasks/${heartbeat.taskId}`;
  expect((await rest("GET", path)).body).toMatchObject({ schedule: { everySeconds: 9000 }, quiet: true, budget });
  expect((await rest("GET", "/tasks")).body.items).toEqual([]);
  expect([(await rest("PATCH", path, { prompt: "x" })).status, (await rest("DELETE", path)).status]).toEqual([
    409, 409,
  ]);
  await rest("POST", `${path}/pause`);
  expect((await patch({ heartbeat })).status).toBe(409);
  expect((await patch({ instructions: "New", heartbeat: { budget: null } })).body).toMatchObject({
    instructions: "New",
    heartbeat: { enabled: false, every: "2h30m", budget: null },
  });
});
