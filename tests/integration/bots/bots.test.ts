import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import type { Actor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { handleChannelEvent } from "@/api/channel-events";
import { messageOf } from "@/engine/deliver/compose";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { readHeads } from "@/engine/deliver/heads";
import { advanceRun } from "@/engine/step/advance";
import { createAgent } from "@/features/agents/server/agents";
import { pruneEvents, storeEvent } from "@/features/bots/server/events";
import { handlePending } from "@/features/bots/server/handle-pending";
import { takeLeases } from "@/features/bots/server/leases";
import { createLinkCode, listLinks, removeLink } from "@/features/bots/server/links";
import { startBots } from "@/features/bots/server/supervisor";
import { createChannel, updateChannel } from "@/features/channels/server/channels";
import { deleteChannel } from "@/features/channels/server/delete-channel";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation, getConversation } from "@/features/conversations/server/conversations";
import { deleteConversation, tasksFixedTo } from "@/features/conversations/server/delete-conversation";
import { removeTopicMember } from "@/features/conversations/server/topic-members";
import { updateTopic } from "@/features/conversations/server/topics";
import { getPlan } from "@/features/plans/server/read";
import { cancelRun } from "@/features/runs/server/runs";
import { resumeTask, runTaskNow, takeOverTask, updateTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { changeRole, removeMember } from "@/features/team/server/members";
import { db } from "@/server/database/client";
import { signals } from "@/server/signals";
import { at, finish, givenOutsider, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { GROUP, givenBot } from "../../support/chats";
import { fakeDingTalk } from "../../support/fakes/dingtalk";
import { fakeFeishu } from "../../support/fakes/feishu";
import { fakeSlack } from "../../support/fakes/slack";
import { fakeTelegram } from "../../support/fakes/telegram";
import { planner, plansOn } from "../../support/plans";
import { call, inTurn } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
let bot: Awaited<ReturnType<typeof givenBot>>;
let member: Actor;
beforeEach(async () => {
  bot = await givenBot(app.owner);
  member = await givenTeammate(app.owner);
});

const inGroup = { chat: GROUP };
const saying = (words: string | RegExp) => [expect.stringMatching(words)];
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000);
const runs = () => db().run.findMany({ orderBy: { id: "asc" } });
const links = async (actor: Actor) => (await listLinks(actor, { limit: 50 })).items;

async function runAll() {
  await tick(new Date());
  for (const { id } of await db().run.findMany({ where: { status: "running" } })) await finish(id);
}

describe("linking", () => {
  it("runs nothing for a stranger, and says how to link once a minute, in both languages", async () => {
    for (let n = 0; n < 5; n++) await bot.store("stranger", `Hello ${n}`);
    await Promise.all([handlePending(), handlePending()]);
    expect(await bot.answers()).toEqual(saying(/Link my account.*绑定我的账号/s));
    expect(await bot.say("stranger", "Hello?", { now: inMinutes(2) })).toHaveLength(1);
    expect([await runs(), await db().chat.count()]).toEqual([[], 0]);
  });

  it("takes a code once, while it is fresh, and only in its own workspace", async () => {
    const replaced = await createLinkCode(member);
    const { code } = await createLinkCode(member);
    const foreign = await createLinkCode(await givenOutsider());
    expect(await bot.say("a", replaced.code)).toEqual(saying("not a valid code"));
    expect(await bot.say("a", foreign.code)).toEqual(saying("not a valid code"));
    expect(await bot.say("b", code, { now: inMinutes(11) })).toEqual(saying("not a valid code"));

    expect(await bot.say("*a*", `绑定 ${code}`)).toEqual(saying(/^\\\*a\\\* 已绑定/));
    expect(await bot.say("b", code)).toEqual(saying("not a valid code"));
    expect(await links(member)).toMatchObject([{ account: { id: "*a*" }, member: { id: member.userId } }]);
    expect(await db().auditEvent.count({ where: { action: "channel.linked" } })).toBe(1);
  });

  it("stops trying a sender's codes after five wrong ones, for ten minutes", async () => {
    const { code } = await createLinkCode(callerOf(member, inMinutes(5)));
    for (let n = 0; n < 5; n++) await bot.say("a", `link 00000000000${n}`);
    expect(await bot.say("a", code)).toEqual(saying("Too many"));
    expect(await bot.say("a", code)).toEqual([]);
    expect(await bot.say("a", code, { now: inMinutes(11) })).toEqual(saying("now linked"));
  });

  it("passes a linked member's twelve digits to the agent, but counts them as guesses", async () => {
    await bot.link(member, "a");
    for (let n = 0; n < 5; n++) expect(await bot.say("a", `00000000000${n}`)).toEqual([]);
    expect(await runs()).toHaveLength(5);
    expect(await bot.link(app.owner, "a")).toEqual(saying("Too many"));
  });

  it("shows a member their own links and an admin everyone's, and runs nothing once one is removed", async () => {
    await bot.link(member, "a");
    await bot.link(app.owner, "b");
    expect([(await links(member)).length, (await links(app.owner)).length]).toEqual([1, 2]);
    await removeLink(app.owner, (await links(member))[0]);
    expect(await bot.say("a", "Hello")).toEqual(saying("isn’t linked"));
    expect(await runs()).toEqual([]);
  });

  it("tells a viewer and a removed member why nothing ran", async () => {
    await bot.link(member, "a");
    await changeRole(app.owner, { userId: member.userId, role: "viewer" });
    expect(await bot.say("a", "Hello", inGroup)).toEqual(saying("you are a viewer"));
    await removeMember(app.owner, member);
    expect(await bot.say("a", "Hello", inGroup)).toEqual(saying("current member"));
    expect([await runs(), await db().topic.count()]).toEqual([[], 0]);
  });
});

describe("messages", () => {
  beforeEach(async () => void (await bot.link(member, "a")));

  it("runs a direct message in private, as its sender and with the channel's agent, and answers there", async () => {
    const agent = await createAgent(app.owner, { name: "Newsroom" });
    await updateChannel(app.owner, { id: bot.id, agentId: agent.id });
    await bot.say("a", "Hello\0 \ud800");
    await runAll();

    const [run] = await runs();
    expect(run).toMatchObject({ ownerId: member.userId, agentId: agent.id, output: "Answer to: Hello \ufffd" });
    expect(await db().delivery.findMany()).toMatchObject([{ runId: run.id, channelId: bot.id, toChat: "direct-a" }]);
    expect(await db().chatVisit.findMany()).toMatchObject([{ userId: member.userId, agentId: agent.id }]);
    await expect(getConversation(app.owner, { id: run.conversationId })).rejects.toMatchObject({ code: "not_found" });
  });

  it("tells the model who will read its answer, but not for a message typed in the web app", async () => {
    await bot.say("a", "Direct");
    await bot.say("a", "Group", inGroup);
    await runAll();
    await sendMessage(member, { id: (await bot.chat()).conversationId, text: "Web" });
    await runAll();
    const told = (text) =>
      app.model.requestsFor(text)[0].briefing.match(/sent, with no tool, to: .* \(a (\w+) chat.*no tables/)?.[1];
    expect(["Direct", "Group", "Web"].map(told)).toEqual(["direct", "group", undefined]);
  });

  it("gives a group one conversation, in a topic that members join by speaking", async () => {
    await bot.link(app.owner, "b");
    await bot.say("a", "One", inGroup);
    const conversation = { id: (await bot.chat()).conversationId };
    await expect(getConversation(app.owner, conversation)).rejects.toMatchObject({ code: "not_found" });
    await bot.say("b", "Two", inGroup);

    expect(await getConversation(app.owner, conversation)).toMatchObject({ title: "News", topicName: "News" });
    expect(await runs()).toMatchObject(
      [member, app.owner].map(({ userId }) => ({ ownerId: userId, conversationId: conversation.id })),
    );
  });

  it("handles each event once and in order, however many servers race and however often it is repeated", async () => {
    const texts = ["One", "Two", "/new", "Three", "/help", "Four"];
    for (const text of [...texts, ...texts]) await bot.store("a", text, { ...inGroup, eventId: text });
    expect(await Promise.all([handlePending(), handlePending(), handlePending()])).not.toContain("retry");
    await bot.say("a", "One", { ...inGroup, eventId: "One" }).then((answers) => {
      expect(answers).toEqual([...saying("new conversation"), ...saying("/clear")]);
    });

    const { conversationId } = await bot.chat();
    const seen = (await runs()).map((run) => [run.input, run.conversationId === conversationId]);
    expect(seen).toEqual([
      ["One", false],
      ["Two", false],
      ["Three", true],
      ["Four", true],
    ]);
    expect(await db().conversation.count({ where: { topicId: { not: null } } })).toBe(2);
  });

  it("holds up only its own chat with an event that keeps breaking, and then says that it failed", async () => {
    await db().$executeRaw`ALTER TABLE runs ADD CONSTRAINT broken CHECK (input <> 'Break')`;
    onTestFinished(async () => void (await db().$executeRaw`ALTER TABLE runs DROP CONSTRAINT broken`));
    await bot.store("a", "Break", inGroup);
    await bot.store("a", "After", inGroup);
    await bot.store("a", "Elsewhere");
    expect(await handlePending()).toBe("retry");
    expect(await runs()).toMatchObject([{ input: "Elsewhere" }]);

    while ((await handlePending()) !== "idle");
    expect(await bot.answers()).toEqual(saying("was not run"));
    expect(await runs()).toMatchObject([{ input: "Elsewhere" }, { input: "After" }]);
  });

  it("prunes old events, but none that is still to be handled", async () => {
    await bot.store("a", "Waiting", { eventId: "waiting" });
    await pruneEvents(inMinutes(6 * 24 * 60));
    expect(await db().inboundEvent.count()).toBe(2);
    await pruneEvents(inMinutes(8 * 24 * 60));
    expect(await db().inboundEvent.findMany()).toMatchObject([{ eventId: "waiting" }]);
  });

  it("answers a message with no text, one that is too long, and /clear", async () => {
    app.configure({ CARILLON_MAX_PROMPT_CHARS: "50" });
    expect(await bot.say("a", " ")).toEqual(saying("only text, pictures and files"));
    expect(await bot.say("a", "x".repeat(51))).toEqual(saying("50"));
    expect(await bot.say("a", "/CLEAR")).toEqual(saying("Cleared"));
    expect([await runs(), await db().message.count({ where: { role: "cleared" } })]).toEqual([[], 1]);
  });

  it("makes a plan, takes its confirmation, and answers both in the chat", async () => {
    expect(await bot.say("a", "/plan Tidy up")).toEqual(saying("Plan mode is off"));
    await (await restAs(app.owner))("PATCH", "/agents/default", { plan: { enabled: true } });
    const step = { name: "Sweep", description: "Sweep", expected_outcome: "Clean" };
    app.model.script = inTurn(call("create_plan", { ...step, name: "Tidy", subtasks: [step] }), "Shall I?");
    await bot.say("a", "/plan Tidy up");
    await runAll();
    expect(await bot.say("a", "/plan")).toEqual(saying("Sweep"));

    app.model.script = () => "Sweeping";
    await bot.say("a", "好的");
    await runAll();
    const { conversationId } = await bot.chat("direct-a");
    const { body } = await (await restAs(member))("GET", `/conversations/${conversationId}/plan`);
    expect(body.plan.approved).toBe(true);
    expect(await db().delivery.findMany()).toMatchObject([{ toChat: "direct-a" }, { toChat: "direct-a" }]);
  });

  it("doesn't take a yes for the plan when a task has posted to the chat since", async () => {
    await plansOn(app.owner);
    app.model.script = planner(["Sweep"]);
    await bot.say("a", "/plan Tidy up");
    await runAll();
    const deliverTo = [{ channelId: bot.id, chatId: "direct-a" }];
    await runTaskNow(member, await givenTask(member, { type: "text", prompt: "Lunch?", deliverTo, enabled: false }));
    await tick(new Date());

    const { conversationId: id } = await bot.chat("direct-a");
    for (const approved of [false, true]) {
      await bot.say("a", "yes");
      expect((await getPlan(member, { id })).plan).toMatchObject({ approved });
      await runAll();
    }
  });

  it.each([
    ["ends well", "Saved it.", /^Saved it\.$/],
    ["fails", { status: 401 }, /refused the key/],
    ["is stopped", null, /^Cancelled by/],
  ])("is sent what the agent said before a tool call when the run %s", async (_, reply, ending) => {
    app.model.script = inTurn({ text: "Sales rose", ...call("list_tasks") }, reply);
    await bot.say("a", "Look into it");
    const [{ id }] = await runs();
    await tick(new Date());
    await (reply ? finish(id) : advanceRun(id).then(() => cancelRun(member, { id })));
    const { lane } = await db().delivery.findFirstOrThrow({ where: { runId: id } });
    const [head] = await readHeads([{ lane, now: new Date() }]);
    const { markdown } = await messageOf(head);
    expect(markdown.split("\n\n")).toEqual(["Sales rose", expect.stringMatching(ending)]);
  });
});

describe("leaving a group", () => {
  async function leave(chatId: string, ...leaverIds: string[]) {
    await storeEvent(bot.id, { eventId: crypto.randomUUID(), chat: { id: chatId }, leaverIds });
    await handlePending();
  }

  it.each([false, true])("ends the leaver's part in it and nobody else's (unlinked first: %s)", async (unlinks) => {
    await bot.link(member, "a");
    await bot.link(app.owner, "b");
    await bot.say("a", "Hello", inGroup);
    await bot.say("b", "Hello too", inGroup);
    const { conversationId, topicId } = await bot.chat();
    const task = await givenTask(member, { target: { mode: "channel", topicId } });
    const apis = await Promise.all([member, app.owner].map(restAs));
    const reads = () =>
      Promise.all(apis.map(async (api) => (await api("GET", `/conversations/${conversationId}/messages`)).status));
    if (unlinks) await removeLink(member, (await links(member))[0]);

    await leave("cidOther", "a");
    await leave(GROUP.id, "stranger");
    expect(await reads()).toEqual([200, 200]);
    await leave(GROUP.id, "stranger", "a");
    expect(await reads()).toEqual([404, 200]);
    expect(await getTask(member, task)).toMatchObject({ status: "paused" });
    expect((await runs()).map(({ status }) => status)).toEqual(["cancelled", "claimed"]);
    expect(await db().auditEvent.count({ where: { action: "topic.left", actorId: member.userId } })).toBe(1);
    expect(await bot.answers()).toEqual([]);
  });
});

describe("the target channel", () => {
  async function givenChatTask(externalId = GROUP.id) {
    await bot.link(member, "a");
    await bot.say("a", "/help", inGroup);
    const chat = await bot.chat(externalId);
    const task = await givenTask(member, { target: { mode: "channel", conversationId: chat.conversationId } });
    return { chat, task };
  }

  it("is the default for a task made by talking", async () => {
    await bot.link(member, "a");
    const schedule = { kind: "cron", cron: "30 9 * * 1-5" };
    app.model.script = inTurn(call("create_task", { name: "News", prompt: "Post it", schedule }), "Done");
    await bot.say("a", "Post the news", inGroup);
    await runAll();
    expect(await db().task.findMany()).toMatchObject([{ targetMode: "channel", chatId: (await bot.chat()).id }]);
  });

  it.for<[string, (id: string) => Promise<unknown>]>([
    ["/new in the chat", () => bot.say("a", "/new", inGroup)],
    ["/new in the web app", (id) => sendMessage(member, { id, text: "/new" })],
    ["the conversation's deletion", (id) => deleteConversation(member, { id })],
  ])("follows the chat through %s, with a run that was waiting", async ([, change]) => {
    const { chat, task } = await givenChatTask();
    await runTaskNow(callerOf(member, at("08:30")), task);
    expect(await tasksFixedTo(member, { id: chat.conversationId })).toMatchObject({ count: 0 });
    await change(chat.conversationId);
    for (const time of ["08:30", "09:00"]) {
      await tick(at(time));
      await finish((await runs()).at(-1).id);
    }

    const { conversationId } = await bot.chat();
    expect(conversationId).not.toBe(chat.conversationId);
    expect(await runsOf(member, task)).toMatchObject(Array(2).fill({ status: "succeeded", conversationId }));
    expect(await db().delivery.findMany()).toMatchObject(Array(2).fill({ channelId: bot.id, toChat: GROUP.id }));
  });

  it("is found from an earlier conversation, a topic or the task's own place, and a read sent back changes nothing", async () => {
    const { chat, task } = await givenChatTask();
    await bot.say("a", "/new", inGroup);
    expect(await updateTask(member, { id: task.id, target: task.target })).toMatchObject({ version: task.version });

    const bound = { mode: "channel", conversationId: (await bot.chat()).conversationId, chatName: "News" };
    const aside = await createConversation(member, { topicId: chat.topicId });
    const retarget = async (target) => (await updateTask(member, { id: task.id, target })).target;
    for (const [before, place] of [
      [{ mode: "new" }, { conversationId: chat.conversationId }],
      [{ mode: "new" }, { topicId: chat.topicId }],
      [{ mode: "new", topicId: chat.topicId }, {}],
      [{ mode: "fixed", conversationId: aside.id }, {}],
    ]) {
      expect(await retarget(before)).toEqual(before);
      expect(await db().task.count({ where: { chatId: chat.id } })).toBe(0);
      expect(await retarget({ mode: "channel", ...place })).toEqual(bound);
    }
  });

  it("is refused where no chat is bound, and not found where the owner can't see", async () => {
    const { chat } = await givenChatTask();
    const make = (owner: Actor, place: object) => givenTask(owner, { target: { mode: "channel", ...place } });
    for (const place of [{}, { conversationId: (await createConversation(member, {})).id }])
      await expect(make(member, place)).rejects.toMatchObject({
        key: "channels.errors.notBound",
        field: "target.mode",
      });
    for (const place of [{ conversationId: chat.conversationId }, { topicId: chat.topicId }])
      await expect(make(app.owner, place)).rejects.toMatchObject({ code: "not_found" });
  });

  it.for<[string, string, string, (chat) => Promise<unknown>]>([
    ["its channel is deleted", GROUP.id, "channel was deleted", () => deleteChannel(app.owner, bot)],
    ["its account is unlinked", "direct-a", "unlinked", async () => removeLink(member, (await links(member))[0])],
    ["its account goes to another member", "direct-a", "unlinked", () => bot.link(app.owner, "a")],
    [
      "its topic is archived",
      GROUP.id,
      "archived",
      (chat) => updateTopic(member, { id: chat.topicId, archived: true }),
    ],
    [
      "its owner leaves the topic",
      GROUP.id,
      "no longer in it",
      async (chat) => {
        await bot.link(app.owner, "b");
        await bot.say("b", "/help", inGroup);
        await removeTopicMember(member, { id: chat.topicId, userId: member.userId });
      },
    ],
  ])("pauses when %s, until it has another target", async ([, externalId, reason, lose]) => {
    const { chat, task } = await givenChatTask(externalId);
    await runTaskNow(member, task);
    await lose(chat);

    expect(await getTask(member, task)).toMatchObject({
      status: "paused",
      statusReason: expect.stringContaining(reason),
    });
    expect(await runs()).toMatchObject([{ status: "cancelled" }]);
    await expect(resumeTask(member, task)).rejects.toMatchObject({ code: "conflict" });
    await expect(givenTask(member, { target: task.target })).rejects.toMatchObject({
      field: expect.stringMatching(/^target/),
    });
    expect(await updateTask(member, { id: task.id, target: { mode: "new" } })).toMatchObject({ statusReason: null });
  });

  it("keeps a direct chat's past from its next member, and can resume when the account comes back", async () => {
    const { task } = await givenChatTask("direct-a");
    await bot.say("a", "My secret");
    await runAll();
    await bot.link(app.owner, "a");
    await bot.say("a", "What was said?");
    await runAll();
    expect(JSON.stringify(app.model.requestsFor("What was said?")[0].body)).not.toContain("My secret");

    await bot.link(member, "a");
    const { conversationId } = await bot.chat("direct-a");
    expect(await resumeTask(member, task)).toMatchObject({ target: { conversationId } });
  });

  it("runs nothing in an archived topic's group, and stays bound until it is restored", async () => {
    const { chat } = await givenChatTask();
    await updateTopic(member, { id: chat.topicId, archived: true });
    expect(await bot.say("a", "Hello", inGroup)).toEqual(saying("archived"));
    await sendMessage(member, { id: chat.conversationId, text: "/new" });
    await updateTopic(member, { id: chat.topicId, archived: false });
    await bot.say("a", "Again", inGroup);
    expect(await runs()).toMatchObject([{ input: "Again", conversationId: chat.conversationId }]);
  });

  it("stops showing a group to whoever opened its conversation, once they leave its topic", async () => {
    const { chat } = await givenChatTask();
    await bot.link(app.owner, "b");
    await bot.say("b", "/help", inGroup);
    await removeTopicMember(app.owner, { id: chat.topicId, userId: member.userId });
    await expect(getConversation(member, { id: chat.conversationId })).rejects.toMatchObject({ code: "not_found" });
  });

  it.each(["before", "after"])("hides a group from an opener who left %s another joined, and is back", async (when) => {
    await givenChatTask();
    await bot.link(app.owner, "b");
    if (when === "after") await bot.say("b", "/help", inGroup);
    await removeMember(app.owner, member);
    await bot.say("b", "Our secret", inGroup);
    await db().member.create({ data: { workspaceId: member.workspaceId, userId: member.userId, role: "member" } });

    const { conversationId: id } = await bot.chat();
    expect(await getConversation(app.owner, { id })).toMatchObject({ creatorId: app.owner.userId });
    await expect(getConversation(member, { id })).rejects.toMatchObject({ code: "not_found" });
  });

  it("leaves the chat when the task is taken over", async () => {
    const { task } = await givenChatTask();
    await takeOverTask(app.owner, task);
    expect(await db().task.findMany()).toMatchObject([{ targetMode: "new", chatId: null, conversationId: null }]);
  });
});

describe("connections", () => {
  const connection = () => db().channelConnection.findFirst();
  const reaches = (state: object) => eventually(async () => expect(await connection()).toMatchObject(state));

  function startServer() {
    const bots = startBots();
    onTestFinished(bots.stop);
    return bots;
  }

  const services = [
    { kind: "dingtalk", start: fakeDingTalk, group: "cidTeam==", user: "staff" },
    { kind: "feishu", start: fakeFeishu, group: "oc_team", user: "ou_staff" },
    { kind: "slack", start: fakeSlack, group: "CTEAM", user: "USTAFF" },
    { kind: "telegram", start: fakeTelegram, group: "-100", user: "7" },
  ];

  it.each(services)("links an account on $kind, and answers a repeated mention once, in its group", async (given) => {
    const service = await given.start();
    onTestFinished(service.stop);
    await createChannel(app.owner, { kind: given.kind, name: given.kind, ...service.config });
    startServer();
    const sender = { id: given.user, name: "Staff" };
    await service.say({ sender, text: `link ${(await createLinkCode(member)).code}` });
    const mention = { chat: { id: given.group, name: "Team" }, sender, text: "Hello", id: "900001" };
    for (const said of [await service.say(mention), await service.say(mention)])
      await eventually(() => expect(said.acknowledged()).toBe(true));
    await eventually(async () => expect(await handlePending()).toBe("idle"));
    await runAll();
    for (const { lane } of await readyLanes(new Date(), new Date())) await deliver(lane);

    expect(await runs()).toMatchObject([{ ownerId: member.userId, status: "succeeded" }]);
    expect(service.sent.filter(({ chat }) => chat === given.group)).toMatchObject([{ text: "Answer to: Hello" }]);
    expect(service.sent.filter(({ chat }) => chat !== given.group)).toMatchObject([{ text: saying("now linked")[0] }]);
  });

  it.each(services)("takes whoever leaves a group on $kind out of its topic, until they speak there", async (given) => {
    const service = await given.start();
    onTestFinished(service.stop);
    await createChannel(app.owner, { kind: given.kind, name: given.kind, ...service.config });
    startServer();
    const sender = { id: given.user, name: "Staff" };
    await service.say({ sender, text: `link ${(await createLinkCode(member)).code}` });
    const api = await restAs(member);
    const sees = (count: number) =>
      eventually(async () => expect((await api("GET", "/topics")).body.items).toHaveLength(count));
    for (const isRemoved of [false, true]) {
      await service.say({ chat: { id: given.group, name: "Team" }, sender, text: "Hello" });
      await sees(1);
      const { acknowledged } = await service.leave(given.group, given.user, isRemoved);
      await sees(0);
      await eventually(() => expect(acknowledged()).toBe(true));
    }
  });

  it("shows a failure, follows new settings, reconnects when dropped, and stops when the channel is deleted", async () => {
    const { service } = bot;
    await updateChannel(app.owner, { id: bot.id, clientSecret: "wrong-0123456789" });
    startServer();
    await reaches({ state: "failed", error: expect.stringContaining("鉴权失败") });
    await updateChannel(app.owner, { id: bot.id, ...service.config });
    await reaches({ state: "connected", error: null });

    service.dropSockets();
    await eventually(() => expect(service.connections).toBe(2));
    const { acknowledged } = await service.say({ sender: { id: "a", name: "a" }, text: "Hello" });
    await eventually(() => expect(acknowledged()).toBe(true));
    expect(await db().inboundEvent.count()).toBe(1);
    await eventually(async () => expect(await bot.answers()).toEqual(saying("isn’t linked")));

    await deleteChannel(app.owner, bot);
    await eventually(() => expect(service.sockets.clients.size).toBe(0));
  });

  it("handles what a dead server left, and frees its lease when it stops", async () => {
    const { service } = bot;
    await bot.link(member, "a");
    await bot.store("a", "Left behind");
    const server = startServer();
    await reaches({ state: "connected" });
    await eventually(async () => expect(await runs()).toMatchObject([{ input: "Left behind" }]));

    expect(await takeLeases(crypto.randomUUID())).toEqual([]);
    await server.stop();
    expect(await takeLeases(crypto.randomUUID())).toMatchObject([{ id: bot.id }]);
    await eventually(() => expect(service.sockets.clients.size).toBe(0));
  });

  it("lets go of a connection whose lease has moved on", async () => {
    startServer();
    await reaches({ state: "connected" });
    await db().channelConnection.updateMany({ data: { leaseToken: crypto.randomUUID() } });
    signals.emit("channels");
    await eventually(() => expect(bot.service.sockets.clients.size).toBe(0));
  });

  it("keeps a message through a passing fault of the database, since it may never come again", async () => {
    // A sequence is not rolled back, so only the first try fails.
    await db().$executeRaw`CREATE SEQUENCE tries`;
    onTestFinished(async () => void (await db().$executeRaw`DROP SEQUENCE tries CASCADE`));
    await db().$executeRaw`ALTER TABLE inbound_events ADD CONSTRAINT flaky CHECK (nextval('tries') > 1)`;
    startServer();
    const { acknowledged } = await bot.service.say({ sender: { id: "a", name: "a" }, text: "Hello" });
    await eventually(() => expect(acknowledged()).toBe(true));
    expect(await db().inboundEvent.count()).toBe(1);
  });

  it("gives a lease to one of many servers, and to another once it has lapsed", async () => {
    const race = async () => (await Promise.all([1, 2, 3].map(() => takeLeases(crypto.randomUUID())))).flat();
    expect(await race()).toHaveLength(1);
    expect(await race()).toHaveLength(0);
    await db().channelConnection.updateMany({ data: { leaseUntil: inMinutes(-1) } });
    expect(await race()).toHaveLength(1);
  });

  it("stores a webhook's event only if it is signed and within the size limit", async () => {
    const service = await fakeSlack("webhook");
    onTestFinished(service.stop);
    const { id } = await createChannel(app.owner, { kind: "slack", name: "Slack", ...service.config });
    async function post(request: RequestInit, to = id) {
      const params = Promise.resolve({ id: to });
      return (await handleChannelEvent(new Request("http://carillon.test", request), { params })).status;
    }
    const signed = service.request({ sender: { id: "U1", name: "One" }, text: "Hello" });
    const refused = [
      await post({ ...signed, body: signed.body.replace("Hello", "Howdy") }),
      await post({ ...signed, body: " ".repeat(3_000_000) }),
      await post(signed, "unknown"),
    ];
    expect([refused, await db().inboundEvent.count()]).toEqual([[401, 413, 404], 0]);
    expect([await post(signed), await post(signed), await db().inboundEvent.count()]).toEqual([200, 200, 1]);
  });
});
