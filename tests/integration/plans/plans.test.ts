import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { callerOf } from "@/access/caller";
import { handleRest } from "@/api/rest/handler";
import { advanceRun } from "@/engine/step/advance";
import { DEFAULT_HINTS } from "@/features/agents/plan-settings";
import { createAgent } from "@/features/agents/server/agents";
import { decideApproval, listApprovals } from "@/features/approvals/server/approvals";
import { listGrants } from "@/features/approvals/server/grants";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation, updateConversation } from "@/features/conversations/server/conversations";
import { addTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic } from "@/features/conversations/server/topics";
import { abandonPlan, approvePlan } from "@/features/plans/server/decide";
import { editPlan, recoverPlan } from "@/features/plans/server/edit";
import { getPlan, listEarlierPlans } from "@/features/plans/server/read";
import { getRunPlan, resumeRun } from "@/features/plans/server/run-plans";
import { getSavedPlan, savePlan } from "@/features/plans/server/saved-plans";
import { prune } from "@/features/runs/server/retention/prune";
import { cancelRun, getRun } from "@/features/runs/server/runs";
import { runTaskNow } from "@/features/tasks/server/change";
import { getNotes } from "@/features/tasks/server/notes";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import { hashToken } from "@/server/tokens";
import { finish, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { latch } from "../../support/mock-model";
import { serveOnLoopback } from "../../support/net";
import {
  createPlan,
  finishPlan,
  finishSubtask,
  hintIn,
  planIn,
  planner,
  plansOn,
  reviseSubtask,
  together,
} from "../../support/plans";
import { call, inTurn, isSummary, resultsIn } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp();
let id: string;

beforeEach(async () => {
  await plansOn(app.owner);
  ({ id } = await createConversation(app.owner, {}));
  app.model.script = planner(["Read", "Write"]);
});

const write = (path = "a.txt") => call("write_file", { path, content: "text" });
const files = async () => (await db().sandboxFile.findMany({ orderBy: { path: "asc" } })).map(({ path }) => path);
const plan = async () => (await getPlan(app.owner, { id })).plan;
const earlier = async () => (await listEarlierPlans(app.owner, { id, limit: 50 })).items;
const lastRequest = () => app.model.requests.at(-1);
const toolsOffered = () => lastRequest().body.tools.map((tool) => tool.function.name);

async function carryOut(runId: string, now = new Date()) {
  await tick(now);
  await finish(runId, () => new Date(Math.max(+now, Date.now())));
  return getRun(app.owner, { id: runId });
}

async function say(text: string, actor = app.owner) {
  const { runId } = await sendMessage(actor, { id, text });
  return carryOut(runId);
}

/** Moves the test to a conversation with a teammate in it. */
async function shareConversation(role: "admin" | "member" = "admin") {
  const teammate = await givenTeammate(app.owner, role);
  const topic = await createTopic(app.owner, { name: "Docs" });
  await addTopicMember(app.owner, { id: topic.id, userId: teammate.userId });
  ({ id } = await createConversation(app.owner, { topicId: topic.id }));
  return teammate;
}

async function pruneEverything() {
  await db().workspace.updateMany({ data: { retention: { days: 7 }, sweptAt: null } });
  await prune(new Date(Date.now() + 8 * 86_400_000));
}

describe("a plan in chat", () => {
  it("is presented, revised, approved by a reply and carried out, with a hint before each turn", async () => {
    expect(await say("/plan tidy the docs")).toMatchObject({ status: "succeeded" });
    expect(app.model.requests[0].prompt).toBe("tidy the docs");
    expect(await plan()).toMatchObject({ version: 1, approved: false, state: "todo" });

    app.model.script = inTurn(reviseSubtask(1, "Rewrite"), write(), "Changed. Proceed?");
    await say("ok, but change step 2 first");
    expect(await plan()).toMatchObject({ version: 2, approved: false, subtasks: [{}, { change: "edited" }] });
    expect(await files()).toEqual([]);

    app.model.reset();
    app.model.script = planner([], (index) => [write(`${index}.txt`)]);
    expect(await say("好的。")).toMatchObject({ status: "succeeded", output: "Everything is done." });
    expect(await files()).toEqual(["0.txt", "1.txt"]);
    expect(await plan()).toBeNull();
    expect(await earlier()).toMatchObject([{ state: "done", outcome: "All there", progress: 1 }]);

    const hints = app.model.requests.map(hintIn);
    const { notStarted, inProgress, allClosed, justFinished } = DEFAULT_HINTS;
    expect(hints).toEqual([notStarted, inProgress, allClosed, justFinished]);
    expect(hints[1]).not.toMatch(/approv|confirm/i);
    expect(hints[3]).toMatch(/sum up/i);
    expect(hints[3]).not.toContain("create_plan");
    expect(await db().message.count()).toBe(6);
  });

  it("leaves ordinary chat alone, and answers /plan itself when plans are off", async () => {
    app.model.script = () => "Hello";
    await say("ok");
    const withPlansOn = lastRequest();
    await plansOn(app.owner, { enabled: false, auto: true });
    await say("Hello");
    for (const { system, briefing, body } of [withPlansOn, lastRequest()])
      expect(JSON.stringify([system, briefing, body.tools])).not.toMatch(/create_plan|subtask/i);

    for (const text of ["/plan tidy", "/plan"])
      expect(await sendMessage(app.owner, { id, text })).toMatchObject({
        runId: null,
        reply: expect.stringMatching(/Settings → Agents/),
      });
    expect(app.model.requests).toHaveLength(2);
  });

  it("starts by itself and needs no approval if the agent is set so, with the agent's own hint", async () => {
    const api = await restAs(app.owner);
    await api("PATCH", "/agents/default", { plan: { auto: true, hints: { noPlan: "Always plan", allClosed: "End" } } });
    const { body } = await api("PATCH", "/agents/default", {
      plan: { needUserConfirm: false, hints: { allClosed: " " } },
    });
    const hints = { noPlan: "Always plan" };
    expect(body.plan).toEqual({ enabled: true, auto: true, needUserConfirm: false, maxSubtasks: 20, hints });
    expect((await api("PATCH", "/agents/default", { plan: { maxSubtasks: 0 } })).body.message).toContain("maxSubtasks");

    app.model.script = planner(["Write"], () => [write()]);
    await say("Build it");
    expect(app.model.requests[0].briefing).toContain("Always plan");
    expect(toolsOffered().filter((name) => /plan|subtask/.test(name))).toHaveLength(10);
    expect(await files()).toEqual(["a.txt"]);
  });

  it("can be read as text alone", async () => {
    const replyTo = { channelId: randomUUID() };
    const { runId } = await sendMessage({ ...callerOf(app.owner), replyTo }, { id, text: "/plan tidy" });
    const text = "Tidy the docs\n\nBring them up to date\n\n1. Read: Do Read\n2. Write: Do Write\n\nReply “ok”";
    expect((await carryOut(runId)).output).toContain(text);
    expect((await sendMessage(app.owner, { id, text: "/plan" })).reply).toContain(text);

    const confirmed = await sendMessage({ ...callerOf(app.owner), replyTo }, { id, text: "ok" });
    expect(await db().run.findUnique({ where: { id: confirmed.runId } })).toMatchObject({ deliverTo: [replyTo] });
  });

  it.each(["cancel", "/clear", "/new"])("is archived by %s, and needs approval again when recovered", async (text) => {
    await say("/plan tidy");
    expect(await sendMessage(app.owner, { id, text })).toMatchObject({ runId: null });
    expect(await plan()).toBeNull();
    const [archived] = await earlier();
    expect(archived.state).toBe("abandoned");
    await recoverPlan(app.owner, { id, planId: archived.id });
    expect(await plan()).toMatchObject({ version: 2, approved: false });
  });

  it("is streamed to an API key, until the key is revoked", async () => {
    const { userId, workspaceId } = app.owner;
    await db().apiKey.create({ data: { userId, workspaceId, name: "stream", hash: hashToken("key") } });
    const url = `http://carillon.test/api/v1/conversations/${id}/plan/stream`;
    const { body } = await handleRest(new Request(url, { headers: { authorization: "Bearer key" } }));
    const names = [];
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      if (!text.startsWith("data: ")) continue;
      names.push(JSON.parse(text.slice(6)).plan?.name);
      if (names.length === 1) await say("/plan tidy");
      else if (names.at(-1)) await db().apiKey.deleteMany();
      announceChange(workspaceId);
    }
    expect([...new Set(names)]).toEqual([undefined, "Tidy the docs"]);
  });

  it("is edited by hand into a new version, leaving closed subtasks as they are", async () => {
    app.model.script = inTurn(createPlan("A", "B", "C", "D"), finishSubtask(0), { status: 401 });
    await say("/plan tidy. Execute the plan.");
    const [a, b, c] = (await plan()).subtasks;
    const edit = (subtasks: object[]) => editPlan(app.owner, { id, version: 1, subtasks });
    await expect(edit([a, b])).rejects.toMatchObject({ code: "conflict", field: "subtasks.0.key" });

    const { plan: edited } = await edit([c, { ...b, name: "B2" }, { name: "E", description: "", expectedOutcome: "" }]);
    expect(edited).toMatchObject({ version: 2, approved: false, removed: [{ name: "D" }] });
    expect(edited.subtasks.map(({ name, state }) => `${name} ${state}`)).toEqual([
      "A done",
      "C todo",
      "B2 todo",
      "E todo",
    ]);
  });
});

describe("the gate", () => {
  it.each([
    ["before planning", [write(), createPlan("A")]],
    ["beside the plan", [together(write(), createPlan("A"), write(), finishSubtask(0))]],
    ["after abandoning the plan", [createPlan("A"), finishPlan("abandoned"), write()]],
    ["after calling the plan done", [createPlan("A"), finishSubtask(0), finishPlan(), write()]],
  ])("lets no work through %s", async (_, turns) => {
    app.model.script = () => turns.shift() ?? "Done";
    expect(await say("/plan tidy")).toMatchObject({ status: "succeeded" });
    expect(await files()).toEqual([]);
    expect(((await plan()) ?? (await earlier())[0]).subtasks).toMatchObject([{ state: "todo" }]);
  });

  it("refuses work that comes ahead of an automatic plan in the same turn", async () => {
    await plansOn(app.owner, { auto: true });
    app.model.script = inTurn(together(write(), createPlan("A")), null, "Proceed?");
    await say("Build it");
    expect(await files()).toEqual([]);
  });

  it.each([
    ["asks questions", () => "Which docs?"],
    ["fails", () => ({ status: 401 })],
    ["drops its own drafts", inTurn(createPlan("A"), finishPlan("abandoned"), "Shall I proceed?")],
  ])("stays shut for later messages while the model only %s", async (_, script) => {
    app.model.script = script;
    await say("/plan tidy");
    await say("The README");
    app.model.script = inTurn(write(), "Done");
    await say("ok");
    expect(resultsIn(lastRequest())).toEqual([expect.stringContaining("Call create_plan first")]);
  });

  it.each(["Cancel.", "/clear"])("lets chat go back to normal when %s calls off a plan not yet made", async (text) => {
    app.model.script = () => "Which docs?";
    await say("/plan tidy");
    expect(await sendMessage(app.owner, { id, text })).toMatchObject({ runId: null });
    app.model.script = inTurn(write(), "Done");
    await say("Write a file");
    expect(await files()).toEqual(["a.txt"]);
  });

  it("opens for an approved plan, and after it, though another was asked for and never made", async () => {
    await say("/plan tidy");
    app.model.script = () => "Which docs?";
    await say("/plan something else");
    app.model.script = planner([], (index) => [write(`${index}.txt`)]);
    await carryOut((await approvePlan(app.owner, { id, version: 1 })).runId);
    app.model.script = inTurn(write(), "Done");
    await say("Write a file");
    expect(await files()).toEqual(["0.txt", "1.txt", "a.txt"]);
  });

  it("tells the asker when the model abandons a plan that awaited approval", async () => {
    await say("/plan tidy");
    app.model.script = inTurn(finishPlan("abandoned"), write(), "Changed. Proceed?");
    expect((await say("Change step 2")).output).toBe("Changed. Proceed?\n\nThe plan is cancelled.");
    expect(await files()).toEqual([]);
  });

  it("holds through the engine against random turns of a model that nobody approves", async () => {
    const moves = [write(), write(), createPlan("A", "B"), reviseSubtask(0, "C"), finishSubtask(0), finishPlan()];
    const turn = fc.array(fc.constantFrom(...moves, finishPlan("abandoned")), { minLength: 1, maxLength: 3 });
    const message = fc.array(turn, { minLength: 1, maxLength: 2 });
    for (const messages of fc.sample(fc.tuple(message, message), { seed: 5, numRuns: 6 })) {
      ({ id } = await createConversation(app.owner, {}));
      for (const [place, turns] of messages.entries()) {
        const replies = turns.map((calls) => together(...calls));
        app.model.script = () => replies.shift() ?? "Proceed?";
        await say(place === 0 ? "/plan tidy" : "ok, but change step 2 first");
      }
      const subtasks = [await plan(), ...(await earlier())].flatMap((made) => made?.subtasks ?? []);
      expect(subtasks.filter(({ state }) => state !== "todo")).toEqual([]);
    }
    expect(await db().runStep.count({ where: { name: "write_file" } })).toBeGreaterThan(5);
    expect(await files()).toEqual([]);
  });

  it("stops an approved plan at a reply that cancels it", async () => {
    await say("/plan tidy");
    const { runId } = await sendMessage(app.owner, { id, text: "ok" });
    await tick(new Date());
    await advanceRun(runId);
    await sendMessage(app.owner, { id, text: "取消" });
    expect(await carryOut(runId)).toMatchObject({ status: "cancelled", reasonCode: "planPutAway" });
    expect(await earlier()).toMatchObject([{ state: "abandoned", progress: 0 }]);
  });

  it("shuts again at a revision, and refuses an approval of any version but the current one", async () => {
    const api = await restAs(app.owner);
    const approve = (version: number) => api("POST", `/conversations/${id}/plan/approve`, { version });
    await say("/plan tidy");
    app.model.script = inTurn(write("1.txt"), reviseSubtask(2, "More", "add"), write("2.txt"), "Proceed?");
    const { body } = await approve(1);
    expect((await approve(1)).body).toEqual(body);
    await carryOut(body.runId);
    expect(await files()).toEqual(["1.txt"]);
    expect([(await approve(1)).status, (await approve(3)).status]).toEqual([409, 409]);

    app.model.script = planner(["Other"]);
    await say("/plan something else");
    expect((await approve(2)).status).toBe(409);
    expect((await api("GET", `/conversations/${id}/plan`)).body.plan).toMatchObject({ version: 3, approved: false });
  });

  it("stays open after a finished plan whose trace retention has removed", async () => {
    await say("/plan tidy. Execute the plan");
    await pruneEverything();
    app.model.script = inTurn(write(), "Done");
    await say("Write a file");
    expect(await files()).toEqual(["a.txt"]);
  });

  it("takes a teammate's cancellation, for their own request first", async () => {
    const teammate = await shareConversation();
    await say("/plan tidy");
    app.model.script = () => "Which docs?";
    await say("/plan something else", teammate);
    await sendMessage(teammate, { id, text: "cancel" });
    expect(await plan()).toMatchObject({ version: 1 });
    expect(await sendMessage(teammate, { id, text: "cancel" })).toMatchObject({ reply: "The plan is cancelled." });
    expect(await plan()).toBeNull();
  });

  it("opens for the asker only", async () => {
    const teammate = await shareConversation();
    await say("/plan tidy");

    app.model.script = inTurn(write(), "Done");
    await say("ok", teammate);
    await expect(approvePlan(teammate, { id, version: 1 })).rejects.toMatchObject({ code: "forbidden" });
    expect(await files()).toEqual([]);
    expect(await plan()).toMatchObject({ approved: false });
  });

  it.each([
    ["the plan is cleared", () => sendMessage(app.owner, { id, text: "/clear" })],
    ["the plan is cancelled", () => abandonPlan(app.owner, { id })],
    ["the plan is approved for a later run", () => approvePlan(app.owner, { id, version: 1 })],
  ])("stays shut on a turn in flight when %s", async (_, meanwhile) => {
    await say("/plan tidy");
    const { open, opened } = latch();
    app.model.script = inTurn({ ...write(), holdUntil: opened }, "Done");
    const running = say("Is that all?");
    await eventually(() => expect(lastRequest().prompt).toBe("Is that all?"));
    await meanwhile();
    open();
    await running;
    expect(await files()).toEqual([]);
  });
});

describe("a bare confirmation", () => {
  const chatApp = { replyTo: { channelId: randomUUID() } };
  const places = [
    ["the web app", {}],
    ["a chat app", chatApp],
  ] as const;
  const sayIn = async (options: object, text: string) =>
    carryOut((await sendMessage({ ...app.owner, ...options }, { id, text })).runId);

  const draft = call("create_plan", { name: "Tidy the docs", subtasks: [{ name: "Look" }] });
  it.each([
    ["its name", call("update_plan_info", { name: "Tidy the docs" })],
    ["a subtask", reviseSubtask(0, "Look")],
    ["the whole plan", draft],
  ])("that answers a question is no approval, though the model rewrote %s as it was", async (_, rewrite) => {
    app.model.script = inTurn(draft, "Proceed?");
    await say("/plan tidy");
    app.model.script = inTurn(rewrite, "Shall I remove step 1?");
    await say("I don't want anything read.");
    app.model.script = inTurn(write(), "Very well.");
    expect((await say("yes")).output).toContain("The plan is unchanged");
    expect([await plan(), await files()]).toMatchObject([{ version: 1, approved: false }, []]);
  });

  it.each(places)(
    "that answers a question in %s shows the plan again, and only the next approves",
    async (_, place) => {
      await sayIn(place, "/plan tidy");
      app.model.script = () => "1. Read\n2. Write\n\nShall I remove step 2?";
      expect((await sayIn(place, "I don't want anything written.")).output).not.toContain("Reply “ok”");

      app.model.script = inTurn(write(), "Very well.");
      const { output } = await sayIn(place, "yes");
      expect(app.model.requestsFor("yes")[0].briefing).toContain("did not approve the plan");
      expect(output).toMatch(
        /^Very well\.\n\nThe plan is unchanged:\n\nTidy the docs.*2\. Write: Do Write\n\nReply “ok”/s,
      );
      expect([(await plan()).approved, await files()]).toEqual([false, []]);

      app.model.script = planner([], () => [write()]);
      await sayIn(place, "yes");
      expect(await files()).toEqual(["a.txt"]);
    },
  );

  it("lets the model make the change that it answers, which then awaits approval", async () => {
    await say("/plan tidy");
    app.model.script = () => "Shall I remove step 2?";
    await say("Write nothing");
    app.model.script = inTurn(reviseSubtask(1, "Write", "delete"), "Removed. Proceed?");
    expect((await say("yes")).output).toBe("Removed. Proceed?");
    expect(await plan()).toMatchObject({ version: 2, approved: false });
    await sendMessage(app.owner, { id, text: "yes" });
    expect(await plan()).toMatchObject({ version: 2, approved: true });
  });

  it.each([
    ["is a question", "执行？", async () => {}],
    ["is only “continue”", "continue", async () => {}],
    ["follows an objection that is still queued", "yes", () => sendMessage(app.owner, { id, text: "Not step 2" })],
    ["follows an answer that failed", "ok", () => say("Not step 2")],
  ])("approves nothing if it %s", async (_, text, before) => {
    await say("/plan tidy");
    app.model.script = () => ({ status: 401 });
    await before();
    await sendMessage(app.owner, { id, text });
    expect(await plan()).toMatchObject({ approved: false });
  });

  it("approves in a chat app only the version that was shown there", async () => {
    await sayIn(chatApp, "/plan tidy");
    await editPlan(app.owner, { id, version: 1, subtasks: (await plan()).subtasks.toReversed() });
    expect((await sayIn(chatApp, "ok")).output).toContain("1. Write: Do Write\n2. Read");
    expect(await plan()).toMatchObject({ approved: false });

    await sayIn(chatApp, "Why that order?");
    await sendMessage({ ...callerOf(app.owner), ...chatApp }, { id, text: "/plan" });
    await sendMessage({ ...callerOf(app.owner), ...chatApp }, { id, text: "ok" });
    expect(await plan()).toMatchObject({ version: 2, approved: true });
  });
});

describe("the conversation's gate", () => {
  it("says so when the model drops a plan that had stopped", async () => {
    await say("/plan tidy");
    app.model.script = () => ({ status: 401 });
    await say("ok");
    app.model.script = inTurn(finishPlan("abandoned"), "Nothing yet.");
    expect((await say("What did you do?")).output).toBe("Nothing yet.\n\nThe plan is cancelled.");
  });

  async function switchAgent(plan: object) {
    const agent = await createAgent(app.owner, { name: "Other", plan });
    await updateConversation(app.owner, { id, agentId: agent.id });
  }

  async function stop(text: string, steps: number) {
    const { runId } = await sendMessage(app.owner, { id, text });
    await tick(new Date());
    for (let step = 0; step < steps; step++) await advanceRun(runId);
    await cancelRun(app.owner, { id: runId });
  }

  async function works(text: string, actor = app.owner) {
    await db().sandboxFile.deleteMany();
    app.model.script = inTurn(write(), "Done");
    await say(text, actor);
    return (await files()).length > 0;
  }

  it("holds under an agent without plans, which carries the plan out once it is approved", async () => {
    await say("/plan tidy");
    await switchAgent({ enabled: false });
    expect(await works("Do it all")).toBe(false);
    expect((await sendMessage(app.owner, { id, text: "/plan" })).reply).toContain("1. Read");

    app.model.script = planner([], () => [write()]);
    expect(await say("ok")).toMatchObject({ output: "Everything is done." });
    expect(await getPlan(app.owner, { id })).toMatchObject({ plan: null, finished: { progress: 1 } });
    expect(await works("Write a file")).toBe(true);
    expect(toolsOffered()).not.toContain("create_plan");
  });

  it.each([
    ["a plan that waits", planner(["Read"]), reviseSubtask(0, "Other")],
    ["a plan not yet made", () => "Which docs?", createPlan("Read")],
  ])("holds for %s under an agent that needs no approval", async (_, script, drafting) => {
    app.model.script = script;
    await say("/plan tidy");
    await switchAgent({ enabled: true, needUserConfirm: false });
    app.model.script = inTurn(drafting, write(), "Proceed?");
    await say("The README");
    await editPlan(app.owner, { id, version: (await plan()).version, subtasks: (await plan()).subtasks });
    expect([(await plan()).approved, await files()]).toEqual([false, []]);
  });

  it("holds after /plan is stopped, for everyone, past any count of messages, retention and a switch", async () => {
    const teammate = await shareConversation("member");
    await stop("/plan tidy", 0);
    expect(await getPlan(teammate, { id })).toMatchObject({ requestedBy: app.owner.userId, isAdmin: false });
    expect(await works("continue")).toBe(false);
    expect(await works("Just do it", teammate)).toBe(false);

    const chatter = { conversationId: id, role: "user" as const, text: "Hmm", authorId: app.owner.userId };
    await db().message.createMany({ data: Array(25).fill(chatter) });
    await pruneEverything();
    await switchAgent({ enabled: false });
    expect(await works("Well?")).toBe(false);
    expect(await sendMessage(app.owner, { id, text: "cancel" })).toMatchObject({ reply: "The plan is cancelled." });
    expect(await works("Write a file")).toBe(true);
  });

  it("gives the plan to its asker when a teammate answers the agent's question", async () => {
    const teammate = await shareConversation("member");
    await stop("/plan tidy", 0);
    await say("The README. Execute the plan", teammate);
    expect(await plan()).toMatchObject({ askerId: app.owner.userId, approved: false });
  });

  it("is not shut by a /plan that is behind in the queue, or was taken out of it", async () => {
    app.model.script = inTurn(write(), "Done");
    const first = await sendMessage(app.owner, { id, text: "Write a file" });
    const { runId } = await sendMessage(app.owner, { id, text: "/plan tidy" });
    await carryOut(first.runId);
    expect(await files()).toEqual(["a.txt"]);
    await cancelRun(app.owner, { id: runId });
    expect(await works("And another")).toBe(true);
  });

  it.each([true, false])(
    "holds after an approved plan is stopped, with needUserConfirm %s",
    async (needUserConfirm) => {
      await plansOn(app.owner, { needUserConfirm });
      await stop("/plan tidy. Execute the plan", 4);
      expect(await works("What have you done so far?")).toBe(false);
      expect(lastRequest().briefing).toContain(DEFAULT_HINTS.paused);
      expect(await works("yes")).toBe(false);
      app.model.script = inTurn(finishSubtask(1), "Nothing more");
      await say("And what is left?");
      expect(await plan()).toMatchObject({ approved: true, progress: 0.5 });

      app.model.script = planner([], (index) => [write(`${index}.txt`)]);
      await say("Continue");
      expect(await files()).toEqual(["1.txt"]);
    },
  );

  it.each([
    ["a plan that waits", planner(["Read"])],
    ["a plan not yet made", () => "Which docs?"],
  ])("lets no other member cancel %s, by any route", async (_, script) => {
    const teammate = await shareConversation("member");
    await say("/plan tidy. Execute the plan");
    app.model.script = script;
    await say("/plan more");
    const before = await getPlan(app.owner, { id });

    expect((await sendMessage(teammate, { id, text: "cancel" })).reply).toContain("Only the person who asked");
    expect((await sendMessage(teammate, { id, text: "/plan mine" })).reply).toContain("Someone else’s plan");
    for (const text of ["/new", "/clear"]) await sendMessage(teammate, { id, text });
    const refusal = { code: before.plan ? "forbidden" : "conflict" };
    await expect(abandonPlan(teammate, { id })).rejects.toMatchObject(refusal);
    const planId = (await earlier())[0].id;
    await expect(recoverPlan(teammate, { id, planId })).rejects.toMatchObject({ code: "forbidden" });
    app.model.script = inTurn(finishPlan("abandoned"), "Dropped");
    await say("Drop that plan", teammate);

    expect(await getPlan(app.owner, { id })).toEqual(before);
    expect(await works("Write a file", teammate)).toBe(false);
  });

  it("lets whoever manages the topic cancel a member's plan", async () => {
    const teammate = await shareConversation("member");
    await sendMessage(teammate, { id, text: "/plan tidy" }).then(({ runId }) => carryOut(runId));
    await abandonPlan(app.owner, { id });
    expect(await works("Write a file")).toBe(true);
  });

  it("lets any member cancel it once the topic's owner has gone, since they then manage the topic", async () => {
    const teammate = await shareConversation("member");
    await sendMessage(app.owner, { id, text: "/plan tidy" }).then(({ runId }) => carryOut(runId));
    await expect(abandonPlan(teammate, { id })).rejects.toMatchObject({ code: "forbidden" });
    await db().topic.updateMany({ data: { ownerId: null } });
    await abandonPlan(teammate, { id });
    expect(await works("Write a file", teammate)).toBe(true);
  });
});

describe("the loop", () => {
  beforeEach(() => plansOn(app.owner, { needUserConfirm: false }));

  it("nudges a model that stops early, then says that the plan is unfinished, and can carry on", async () => {
    app.model.script = inTurn(createPlan("A", "B"), finishSubtask(0), "I will do B next.");
    expect(await say("/plan tidy")).toMatchObject({
      status: "failed",
      reason: expect.stringMatching(/unfinished.*1 of 2/),
    });
    expect(app.model.requests).toHaveLength(2 + 4);
    expect(lastRequest().prompt).toContain("not finished");

    app.model.script = inTurn(finishSubtask(1), "Done, though I forgot finish_plan.");
    expect(await say("go ahead")).toMatchObject({ status: "succeeded" });
    expect(await earlier()).toMatchObject([{ state: "done" }]);
  });

  it("gives each subtask its own turn cap and timeout, but not without end", async () => {
    app.configure({ CARILLON_MAX_TURNS: "2" });
    app.model.script = planner(["A", "B", "C", "D"]);
    const { runId } = await sendMessage(app.owner, { id, text: "/plan tidy" });
    await tick(new Date());
    for (let step = 0; step < 3; step++) await advanceRun(runId);
    await db().run.update({ where: { id: runId }, data: { activeMs: 600_000 } });
    expect(await carryOut(runId)).toMatchObject({ status: "succeeded" });

    await plansOn(app.owner, { maxSubtasks: 2 });
    app.model.script = (request) => createPlan(`Try ${resultsIn(request).length}`);
    expect(await say("/plan again")).toMatchObject({ reasonCode: "tooManyTurns" });
  });

  it("keeps the plan whole when the work is summarised", async () => {
    app.configure({ CARILLON_MODEL_CONTEXT_TOKENS: "12000" });
    const working = planner(["A", "B", "C", "D"], (index) => [
      call("write_file", { path: `${index}.txt`, content: "word ".repeat(1500) }),
    ]);
    app.model.script = (request) => (isSummary(request) ? "Some work" : working(request));
    expect(await say("/plan tidy")).toMatchObject({ status: "succeeded" });
    expect(app.model.requests.some(isSummary)).toBe(true);
    expect(planIn(lastRequest()).subtasks[0]).toMatchObject({ name: "A", outcome: "Outcome 0" });
  });
});

describe("a task's plan", () => {
  const planningTask = (fields = {}) => givenTask(app.owner, { prompt: "/plan tidy", ...fields }, new Date());
  const runNow = async (task: { id: string }) => carryOut((await runTaskNow(app.owner, task)).id);

  const here = () => ({ target: { mode: "fixed", conversationId: id } });
  const giveUp = call("report_failure", { reason: "The site is down" });

  async function decide(runId: string, decision: "once" | "deny") {
    const request = (await listApprovals(app.owner, { runId })).at(-1);
    await decideApproval(app.owner, { id: request.id, decision });
    return carryOut(runId);
  }

  async function taskWithSavedPlan(names: string[], fields = {}) {
    app.model.script = planner(names);
    await say("/plan tidy. Execute the plan");
    const task = await givenTask(app.owner, fields, new Date());
    await savePlan(app.owner, { id: task.id, conversationId: id, planId: (await earlier())[0].id, grants: [] });
    return task;
  }

  it("waits in the inbox, and is carried out once approved", async () => {
    const run = await runNow(await planningTask());
    expect(run).toMatchObject({ status: "waiting", reasonCode: "planNeedsApproval" });
    const { body } = await (await restAs(app.owner))("GET", "/inbox");
    expect(body.items).toMatchObject([{ kind: "approval", runId: run.id }]);
    expect(await decide(run.id, "once")).toMatchObject({ status: "succeeded", output: "Everything is done." });
  });

  it("fails when it is denied, when nobody answers, and when plans are off", async () => {
    const task = await planningTask({ enabled: false });
    expect(await decide((await runNow(task)).id, "deny")).toMatchObject({
      status: "failed",
      reason: expect.stringMatching(/denied/),
    });
    const { id: runId } = await runNow(task);
    expect(await carryOut(runId, new Date(Date.now() + 25 * 3_600_000))).toMatchObject({
      reason: expect.stringMatching(/Nobody approved/),
    });
    await plansOn(app.owner, { enabled: false });
    expect(await runNow(task)).toMatchObject({ reasonCode: "plansOff", steps: [] });
  });

  it("asks again if the plan changes after the answer, and takes a reply in its conversation", async () => {
    const run = await runNow(await planningTask({ target: { mode: "fixed", conversationId: id } }));
    const [first] = await listApprovals(app.owner, { runId: run.id });
    await decideApproval(app.owner, { id: first.id, decision: "once" });
    await editPlan(app.owner, { id, version: 1, subtasks: (await plan()).subtasks.toReversed() });
    expect(await carryOut(run.id)).toMatchObject({ status: "waiting" });
    expect(await listApprovals(app.owner, { runId: run.id })).toMatchObject([{ input: { version: 2 } }]);

    expect(await sendMessage(app.owner, { id, text: "ok" })).toMatchObject({ runId: null });
    expect(await carryOut(run.id)).toMatchObject({ status: "succeeded" });
  });

  it("doesn't hold up another task that shares the conversation", async () => {
    await say("/plan tidy");
    app.model.script = inTurn(write(), "Done");
    await runNow(await planningTask({ prompt: "Log", target: { mode: "fixed", conversationId: id } }));
    expect(await files()).toEqual(["a.txt"]);
    expect(await plan()).toMatchObject({ version: 1, approved: false });
  });

  it("fails rather than take the place of a plan that awaits an answer", async () => {
    const tasks = [await taskWithSavedPlan(["A"], here()), await planningTask(here())];
    app.model.script = () => giveUp;
    const failed = await runNow(tasks[0]);
    app.model.script = planner(["Read"]);
    await say("/plan mine");
    const mine = await plan();
    for (const task of tasks) expect(await runNow(task)).toMatchObject({ reasonCode: "planInTheWay", steps: [] });
    await expect(resumeRun(app.owner, failed)).rejects.toMatchObject({ key: "plans.errors.busy" });
    expect(await plan()).toEqual(mine);
    await cancelRun(app.owner, { id: (await approvePlan(app.owner, { id, version: mine.version })).runId });
    expect(await runNow(tasks[0])).toMatchObject({ reasonCode: "planInTheWay" });

    await abandonPlan(app.owner, { id });
    const waiting = await runNow(tasks[1]);
    expect(await runNow(tasks[0])).toMatchObject({ reasonCode: "planInTheWay" });
    expect(await decide(waiting.id, "once")).toMatchObject({ status: "succeeded" });
  });

  it("is not cut off by a command, another plan or a teammate's passing word", async () => {
    const teammate = await shareConversation();
    await say("/plan tidy. Execute the plan");
    const run = await runNow(await planningTask(here()));
    for (const text of ["/clear", "/new"]) await sendMessage(app.owner, { id, text });
    expect((await sendMessage(app.owner, { id, text: "/plan more" })).reply).toContain("Another plan is still open");
    const planId = (await earlier())[0].id;
    await expect(recoverPlan(app.owner, { id, planId })).rejects.toMatchObject({ key: "plans.errors.busy" });
    await plansOn(app.owner, { auto: true });
    app.model.script = inTurn(createPlan("Mine"), "I can't");
    await say("never mind", teammate);
    expect(resultsIn(lastRequest())).toEqual([expect.stringContaining("Another plan is open")]);

    app.model.script = planner([]);
    expect(await decide(run.id, "once")).toMatchObject({ status: "succeeded" });
  });

  it("leaves chat ordinary, but for the asker's changes, while it waits and after it fails", async () => {
    const teammate = await shareConversation();
    const run = await runNow(await planningTask(here()));
    app.model.script = inTurn(write("teammate.txt"), "Done");
    await say("Write a file", teammate);
    app.model.script = inTurn(reviseSubtask(1, "Rewrite"), write("gated.txt"), "Proceed?");
    await say("Change step 2");
    expect(await carryOut(run.id)).toMatchObject({ status: "waiting" });
    expect(await plan()).toMatchObject({ version: 2 });

    app.model.script = () => giveUp;
    expect(await decide(run.id, "once")).toMatchObject({ status: "failed" });
    app.model.script = inTurn(write("asker.txt"), "Done");
    await say("Write a file");
    expect(planIn(lastRequest())).toBeNull();
    expect(await files()).toEqual(["asker.txt", "teammate.txt"]);
    expect(await getRunPlan(app.owner, run)).toMatchObject({ mayResume: true });
    await pruneEverything();
    expect(await getRunPlan(app.owner, run)).toMatchObject({ mayResume: false });
  });

  it("counts what the failed runs did and saw when it is resumed", async () => {
    const page = await serveOnLoopback((_, response) => void response.end("News"));
    onTestFinished(page.stop);
    app.configure({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
    const success = { tools: ["write_file"], sentence: "A file was written" };
    const task = await taskWithSavedPlan(["A", "B"], { precheck: { url: page.url }, success });
    app.model.script = inTurn(write(), call("write_notes", { notes: "Saw it" }), finishSubtask(0), giveUp);
    const failed = await runNow(task);
    app.model.script = () => giveUp;
    const again = await carryOut((await resumeRun(app.owner, failed)).id);
    expect(lastRequest().briefing).not.toContain("only if it calls");

    app.model.script = (request) => (planIn(request) ? planner([])(request) : "PASS");
    expect(await carryOut((await resumeRun(app.owner, again)).id)).toMatchObject({ status: "succeeded" });
    expect(lastRequest().prompt).toContain("You called write_file");
    expect(await getNotes(app.owner, task)).toMatchObject({ notes: "Saw it" });
    expect(await runNow(task)).toMatchObject({ reasonCode: "precheckUnchanged" });
  });

  it("keeps a later run's notes when an older one is resumed", async () => {
    const task = await taskWithSavedPlan(["A"]);
    app.model.script = inTurn(call("write_notes", { notes: "Old" }), giveUp);
    const failed = await runNow(task);
    app.model.script = planner([], () => [call("write_notes", { notes: "New" })]);
    await runNow(task);
    app.model.script = planner([]);
    expect(await carryOut((await resumeRun(app.owner, failed)).id)).toMatchObject({ status: "succeeded" });
    expect(await getNotes(app.owner, task)).toMatchObject({ notes: "New" });
  });

  it("is saved with grants, and each fire runs a fresh copy without asking", async () => {
    const other = await givenTask(app.owner, { enabled: false });
    app.model.script = planner(["Pause", "Tell"], (index) => (index ? [] : [call("pause_task", { id: other.id })]));
    await say("/plan tidy");
    const source = { conversationId: id, planId: (await plan()).id, grants: [] };
    await expect(savePlan(app.owner, { ...source, id: other.id })).rejects.toMatchObject({
      key: "plans.errors.notApproved",
    });
    await say("ok");
    const task = await givenTask(app.owner);
    const saving = { ...source, id: task.id };

    const [{ writes }] = await earlier();
    expect(writes).toMatchObject([{ tool: "pause_task" }]);
    const unused = [{ tool: "delete_task", scope: "" }];
    await expect(savePlan(app.owner, { ...saving, grants: unused })).rejects.toMatchObject({ field: "grants" });
    await savePlan(app.owner, { ...saving, grants: writes });
    expect(await listGrants(app.owner, { taskId: task.id })).toMatchObject(writes);
    expect((await getSavedPlan(await givenTeammate(app.owner), task)).plan).toMatchObject({ outline: null });

    for (const day of ["2024-03-04", "2024-03-05"]) {
      const due = new Date(`${day}T09:00Z`);
      app.model.requests.length = 0;
      await tick(due);
      await finish((await runsOf(app.owner, task)).at(-1).id);
      expect(app.model.requests[0].briefing).toMatch(new RegExp(`due \\w+ ${day} 09:00`));
      expect(planIn(app.model.requests[0]).subtasks).toMatchObject([{ state: "todo" }, { state: "todo" }]);
    }
    expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded" }, { status: "succeeded" }]);
  });

  it("is saved without its abandoned subtasks, and not at all if none is left", async () => {
    const drop = (index: number) => call("update_subtask_state", { subtask_idx: index, state: "abandoned" });
    const task = await givenTask(app.owner);
    async function saveAfter(...calls: object[]) {
      app.model.script = inTurn(createPlan("A", "B"), ...calls, finishPlan(), "Done");
      await say("/plan tidy. Execute the plan");
      return savePlan(app.owner, { id: task.id, conversationId: id, planId: (await earlier())[0].id, grants: [] });
    }
    expect((await saveAfter(drop(0), finishSubtask(1))).plan.outline.subtasks).toMatchObject([{ name: "B" }]);
    await expect(saveAfter(drop(0), drop(1))).rejects.toMatchObject({ key: "plans.errors.allAbandoned" });
  });

  it("waits for approval of a revision made mid-run, and leaves the saved plan alone", async () => {
    const task = await taskWithSavedPlan(["A"]);
    app.model.script = inTurn(together(reviseSubtask(1, "B", "add"), write()));
    const run = await runNow(task);
    expect([run.status, await files()]).toEqual(["waiting", []]);
    app.model.script = planner([]);
    expect(await decide(run.id, "once")).toMatchObject({ status: "succeeded" });
    expect((await getSavedPlan(app.owner, task)).plan.subtaskCount).toBe(1);
  });

  it("resumes once from the failed subtask, as a manual run in the same conversation", async () => {
    const task = await taskWithSavedPlan(["A", "B", "C"]);
    app.model.script = inTurn(finishSubtask(0), call("report_failure", { reason: "The site is down" }));
    const failed = await runNow(task);
    expect(await getRunPlan(app.owner, failed)).toMatchObject({ mayResume: true });

    app.model.script = planner([], (index) => [write(`${index}.txt`)]);
    const resumed = await carryOut((await resumeRun(app.owner, failed)).id);
    expect(resumed).toMatchObject({ status: "succeeded", trigger: "manual", conversationId: failed.conversationId });
    expect(await files()).toEqual(["1.txt", "2.txt"]);
    expect(await getRunPlan(app.owner, failed)).toMatchObject({ mayResume: false, resumedIn: resumed.id });
    await expect(resumeRun(app.owner, failed)).rejects.toMatchObject({ code: "conflict" });
  });
});
