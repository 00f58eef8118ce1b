import { describe, expect, inject, it } from "vitest";
import { callerOf } from "@/access/caller";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { keepUp } from "@/engine/upkeep/upkeep";
import { createChannel, updateChannel } from "@/features/channels/server/channels";
import { deleteChannel } from "@/features/channels/server/delete-channel";
import { resendDelivery, sendDeliveryNow } from "@/features/channels/server/delivery-actions";
import { getChannel } from "@/features/channels/server/read";
import { listRecipients } from "@/features/channels/server/recipients";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { addTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic } from "@/features/conversations/server/topics";
import { getRun } from "@/features/runs/server/runs";
import { deleteTask, runTaskNow, updateTask } from "@/features/tasks/server/change";
import { queueMessage } from "@/ledger/outbox";
import { db, transaction } from "@/server/database/client";
import { at, cron, finish, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { COPY_TASK } from "../../support/crowd";
import { latch } from "../../support/mock-model";
import { freePort } from "../../support/net";
import { startReceiver } from "../../support/receiver";
import { eventually } from "../../support/wait";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
const NINE = at("09:00");
const after = (ms: number, from = NINE) => new Date(+from + ms);

async function givenHook(kind = "webhook", answer?) {
  const receiver = await startReceiver(answer);
  const { id } = await createChannel(app.owner, { kind, name: "Hook", url: receiver.url });
  return Object.assign(receiver, { id, to: { channelId: id } });
}

/** The run of a text task that fired at 09:00. */
async function givenResult(hooks, prompt = "Stretch") {
  const task = await givenTask(app.owner, { type: "text", prompt, deliverTo: hooks.map(({ to }) => to) });
  await tick(NINE);
  return (await runsOf(app.owner, task))[0];
}

/** What a driver does at `now`. */
async function sendDue(now: Date) {
  for (const { lane } of await readyLanes(now, now)) while (await deliver(lane, () => now));
}

/** Moves the clock from each moment at which a lane is ready to the next, and returns those moments. */
async function sendAll(from = NINE, until = after(86_400_000, from)) {
  const moments = [];
  for (let now = from; ; ) {
    const [next] = await readyLanes(now, until);
    if (!next) return moments;
    now = new Date(Math.max(+now, +next.availableAt));
    moments.push(now);
    await sendDue(now);
  }
}

const deliveriesNow = async (run) => (await getRun(app.owner, run)).deliveries;
const wordsIn = (hook) => hook.requests.map(({ body }) => /Poison|First|Second|Third/.exec(body)?.[0]);
const refusing =
  (answer) =>
  ({ body }) =>
    body.includes("Poison") ? answer : undefined;

describe("the outbox", () => {
  it("gives a good webhook each result once while another always fails, with one alert in all", async () => {
    const [bad, good] = [await givenHook("webhook", () => ({ status: 500, body: "Broken" })), await givenHook()];
    const task = await givenTask(app.owner, { schedule: cron("0-2 9 * * *"), deliverTo: [bad.to, good.to, good.to] });
    for (const now of [NINE, at("09:01"), at("09:02")]) {
      await tick(now);
      await finish((await runsOf(app.owner, task)).at(-1).id, () => now);
      await sendDue(now);
      await keepUp(now);
    }
    expect(good.requests).toHaveLength(3);
    await keepUp((await sendAll(at("09:02"))).at(-1));

    const runs = await runsOf(app.owner, task);
    const expected = { status: "succeeded", deliveries: [{ status: "failed" }, { status: "sent", attempts: 1 }] };
    expect(runs).toMatchObject([expected, expected, expected]);
    expect(good.requests.map(({ json }) => json)).toMatchObject(
      runs.map(({ id, output }) => ({ task: { id: task.id, name: "Digest" }, run: { id }, result: output })),
    );
    expect(await db().inboxItem.count({ where: { kind: "alert" } })).toBe(1);
  });

  it("retries after 2 s, backs off for six hours under one id, fails, and can be resent", async () => {
    const hook = await givenHook("webhook", () => ({ status: 502, body: "No upstream" }));
    const run = await givenResult([hook]);
    await sendDue(NINE);
    expect(await deliveriesNow(run)).toMatchObject([
      { status: "pending", attempts: 1, nextAttemptAt: after(2000).toISOString() },
    ]);
    await sendDue(after(1999));
    expect(hook.requests).toHaveLength(1);

    const moments = await sendAll();
    expect(moments.at(-1)).toEqual(at("15:00"));
    const [failed] = await deliveriesNow(run);
    expect(failed).toMatchObject({ status: "failed", attempts: moments.length + 1, channelName: "Hook" });
    expect(failed.reason).toBe("The channel did not take it within 6 hours. HTTP 502: No upstream");
    expect((await getChannel(app.owner, hook)).setup.lastError).toBe("HTTP 502: No upstream");
    const admin = await givenTeammate(app.owner, "admin");
    expect((await getRun(admin, run)).deliveries[0].reason).not.toContain("upstream");

    await db().delivery.updateMany({ data: { reviewed: true } });
    expect(await resendDelivery(callerOf(app.owner, at("18:00")), failed)).toMatchObject({
      status: "pending",
      reason: null,
    });
    await sendDue(at("18:00"));
    expect(await db().delivery.findMany()).toMatchObject([{ status: "pending", reviewed: false, finishedAt: null }]);
    hook.answer = () => undefined;
    await sendAll(at("18:00"));
    expect(await deliveriesNow(run)).toMatchObject([{ status: "sent", reason: null }]);
    expect(new Set(hook.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
    expect((await getChannel(app.owner, hook)).setup.lastError).toBeNull();
    await expect(resendDelivery(app.owner, failed)).rejects.toMatchObject({ code: "conflict" });
  });

  it("honours Retry-After for the whole webhook, until its address is corrected", async () => {
    const hook = await givenHook("webhook", () => ({ status: 429, headers: { "retry-after": "50" } }));
    await givenResult([hook], "First");
    await sendDue(NINE);
    await givenResult([hook], "Second");
    await sendDue(after(49_000));
    expect(hook.requests).toHaveLength(1);

    const other = await startReceiver();
    await updateChannel(callerOf(app.owner, after(49_000)), { id: hook.id, url: other.url });
    await sendDue(after(49_000));
    expect(other.requests.map(({ json }) => json.result).sort()).toEqual(["First", "Second"]);
  });

  it("keeps a chat's order through a rate limit, and says what the next result waits for", async () => {
    const limited = { status: 429, headers: { "retry-after": "60" } };
    const hook = await givenHook("dingtalk_webhook", () => (hook.requests.length === 1 ? limited : undefined));
    await givenResult([hook], "First");
    const second = await givenResult([hook], "Second");
    await sendDue(NINE);
    const held = { status: "pending", attempts: 0, nextAttemptAt: at("09:01").toISOString() };
    expect(await deliveriesNow(second)).toMatchObject([{ ...held, reason: expect.stringMatching(/behind.*HTTP 429/) }]);
    const admin = await givenTeammate(app.owner, "admin");
    expect((await getRun(admin, second)).deliveries[0].reason).toMatch(/being retried.$/);
    await sendAll();
    expect(wordsIn(hook)).toEqual(["First", "First", "Second"]);
  });

  it("sends a chat nothing during the ten minutes for which DingTalk says that it is shut out", async () => {
    const shutOut = { body: '{"errcode":410100,"errmsg":"send too fast"}' };
    const hook = await givenHook("dingtalk_webhook", () => (hook.requests.length === 1 ? shutOut : undefined));
    for (const text of ["First", "Second"]) await givenResult([hook], text);
    expect(await sendAll()).toEqual([NINE, at("09:10"), after(3200, at("09:10"))]);
    expect(wordsIn(hook)).toEqual(["First", "First", "Second"]);
  });

  it("keeps a chat's order for as long as its service can't be reached", async () => {
    const url = `http://127.0.0.1:${await freePort()}/hook`;
    const { id } = await createChannel(app.owner, { kind: "dingtalk_webhook", name: "Down", url });
    const chat = { to: { channelId: id } };
    const runs = [await givenResult([chat], "First"), await givenResult([chat], "Second")];
    await sendAll(NINE, at("09:10"));
    expect(await deliveriesNow(runs[1])).toMatchObject([{ attempts: 0, reason: expect.stringContaining("behind") }]);
    await keepUp(at("09:10"));
    expect(await db().inboxItem.count({ where: { kind: "alert" } })).toBe(2);
  });

  it("sends 30,000 Chinese characters to DingTalk in paced, ordered parts, and resends from the lost one", async () => {
    const text = Array.from({ length: 30_000 }, (_, n) => String.fromCodePoint(0x4e00 + (n % 20_000))).join("");
    const hook = await givenHook("dingtalk_webhook", () => (hook.requests.length === 3 ? "hang up" : undefined));
    const run = await givenResult([hook], text);
    const moments = await sendAll();
    expect(moments).toEqual([NINE, after(3200), after(6400)]);
    const [unknown] = await deliveriesNow(run);
    expect(unknown).toMatchObject({ status: "unknown", attempts: 1, partsSent: 2 });

    await resendDelivery(callerOf(app.owner, at("10:00")), unknown);
    await sendAll(at("10:00"));
    expect(await deliveriesNow(run)).toMatchObject([{ status: "sent", attempts: 2 }]);
    expect(hook.requests[3].body).toBe(hook.requests[2].body);
    const parts = hook.requests.toSpliced(2, 1);
    expect(Math.max(...parts.map(({ body }) => Buffer.byteLength(body)))).toBeLessThanOrEqual(20_000);
    expect(parts.map(({ json }) => json.markdown.text.replace(/\P{Script=Han}/gu, "")).join("")).toBe(text);
    expect(new Set(parts.map(({ json }) => json.msgUuid)).size).toBe(parts.length);
  });

  it("sends a text task's words as they were written, and an agent's as Markdown", async () => {
    const [chat, hook] = [await givenHook("dingtalk_webhook"), await givenHook()];
    await givenResult([chat, hook], "2*3*4");
    app.model.script = () => "2*3*4";
    const run = await runTaskNow(callerOf(app.owner, NINE), await givenTask(app.owner, { deliverTo: [chat.to] }));
    await tick(NINE);
    await finish(run.id, () => NINE);
    await sendAll();
    expect(chat.requests.map(({ json }) => json.markdown.text).slice(0, 2)).toEqual([
      "**Digest**\n\n2\\*3\\*4",
      "**Digest**\n\n2*3*4",
    ]);
    expect(hook.requests).toMatchObject([{ json: { result: "2*3*4" } }]);
  });

  it("sends once, in order, when five workers race", async () => {
    const hook = await givenHook();
    const texts = Array.from({ length: 20 }, (_, n) => `Alert ${n}`);
    for (const text of texts)
      await queueMessage(db(), { workspaceId: app.owner.workspaceId, kind: "alert", to: hook.to, text }, NINE);
    await Promise.all(Array.from({ length: 5 }, () => sendDue(NINE)));
    await sendAll();
    expect(hook.requests.map(({ json }) => json.result)).toEqual(texts);
  });

  it.runIf(inject("database") === "postgres")(
    "records sends that went together, though one's row is locked",
    async () => {
      const answered = latch();
      const answers = [undefined, undefined, { status: 400 }, { status: 500 }];
      const hooks = [];
      for (const answer of answers) hooks.push(await givenHook("webhook", () => answered.opened.then(() => answer)));
      await givenResult(hooks);
      const sending = Promise.all((await readyLanes(NINE, NINE)).map(({ lane }) => deliver(lane, () => NINE)));
      await eventually(() => expect(hooks.flatMap(({ requests }) => requests)).toHaveLength(4));
      const states = async (tx) =>
        (await tx.delivery.findMany({ orderBy: { position: "asc" } })).map(
          ({ status, faults }) => `${status} ${faults}`,
        );

      await transaction(async (tx) => {
        await tx.$executeRaw`SELECT FROM deliveries WHERE channel_id = ${hooks[0].id}::uuid FOR UPDATE`;
        answered.open();
        await eventually(async () =>
          expect(await states(tx)).toEqual(["pending 0", "sent 0", "failed 0", "pending 1"]),
        );
      });
      await sending;
      expect(await states(db())).toEqual(["sent 0", "sent 0", "failed 0", "pending 1"]);
    },
  );

  it("holds back the sends that wait for room when a webhook asks for a wait", async () => {
    const answered = latch();
    const hook = await givenHook("webhook", () =>
      answered.opened.then(() => ({ status: 429, headers: { "retry-after": "30" } })),
    );
    await db().$executeRawUnsafe(
      COPY_TASK,
      (await givenTask(app.owner, { type: "text", deliverTo: [hook.to] })).id,
      39,
    );
    await tick(NINE);
    const sending = Promise.all((await readyLanes(NINE, NINE)).map(({ lane }) => deliver(lane, () => NINE)));
    await eventually(() => expect(hook.requests).toHaveLength(10));
    answered.open();
    await sending;
    expect(hook.requests).toHaveLength(10);
    expect(await db().delivery.count({ where: { attempts: 0, leaseToken: null } })).toBe(30);
  });

  it.each([
    ["webhook", "sent", 2],
    ["dingtalk_webhook", "unknown", 1],
  ])("takes over a %s send whose worker stalled, which ends %s", async (kind, status, requests) => {
    const stalled = latch();
    const hook = await givenHook(kind, () =>
      hook.requests.length === 1 ? stalled.opened.then(() => ({ status: 400 })) : undefined,
    );
    // Longer than the test, so that the stalled worker never renews.
    app.configure({ CARILLON_LEASE_SECONDS: "3600" });
    const run = await givenResult([hook]);
    const first = sendDue(NINE);
    await eventually(() => expect(hook.requests).toHaveLength(1));
    expect(await readyLanes(at("09:59"), at("12:00"))).toEqual([]);

    await sendAll(at("10:00"));
    stalled.open();
    await first;
    expect(await deliveriesNow(run)).toMatchObject([{ status }]);
    expect(hook.requests).toHaveLength(requests);
  });

  it("answers a chat message with no title, and says why in the owner's language when its run fails", async () => {
    const hook = await givenHook();
    await db().user.updateMany({ data: { locale: "zh" } });
    app.model.script = ({ prompt }) => (prompt === "Hello" ? "Hi there" : { status: 401 });
    const { id } = await createConversation(app.owner, {});
    for (const text of ["Hello", "Again"]) {
      const { runId } = await sendMessage({ ...callerOf(app.owner), replyTo: hook.to }, { id, text });
      await tick(new Date());
      await finish(runId);
    }
    await sendDue(new Date());
    expect(hook.requests.map(({ json }) => json)).toMatchObject([
      { type: "reply", title: null, result: "Hi there" },
      { type: "reply", title: null, result: expect.stringMatching(/\p{Script=Han}/u) },
    ]);
  });

  it("fails in plain sight what has lost its channel, its text or its key", async () => {
    const [deleted, kept, unreadable] = [await givenHook(), await givenHook(), await givenHook()];
    const run = await givenResult([deleted, kept, unreadable]);
    expect(await deleteChannel(app.owner, deleted)).toMatchObject({ sending: { count: 1, names: ["Digest"] } });
    await deleteConversation(app.owner, { id: run.conversationId });
    await db().channel.update({ where: { id: unreadable.id }, data: { sealedConfig: "v1.garbled" } });
    await sendAll();

    const deliveries = await deliveriesNow(run);
    expect(deliveries).toMatchObject(
      [/channel was deleted/, /nothing to send/, /can’t be read/].map((words) => ({
        status: "failed",
        reason: expect.stringMatching(words),
      })),
    );
    await expect(resendDelivery(app.owner, deliveries[0])).rejects.toMatchObject({ code: "conflict" });

    await updateChannel(app.owner, { id: unreadable.id, url: unreadable.url });
    const next = await runTaskNow(app.owner, { id: run.taskId });
    await tick(new Date());
    await sendDue(new Date());
    expect(await deliveriesNow(next)).toMatchObject([{ status: "failed" }, { status: "sent" }, { status: "sent" }]);
  });
});

describe("a message that its destination never takes", () => {
  it.each([
    ["webhook", { status: 500 }],
    ["webhook", { status: 503, headers: { "retry-after": "3600" } }],
    ["webhook", "hang up"],
    ["dingtalk_webhook", { status: 500 }],
    ["dingtalk_webhook", { status: 429, headers: { "retry-after": "1" } }],
    ["dingtalk_webhook", { status: 429, headers: { "retry-after": "45" } }],
    ["dingtalk_webhook", { status: 429, headers: { "retry-after": "3600" } }],
  ])("holds up neither its task's next result nor an alert for over a minute: %s, %j", async (kind, answer) => {
    const hook = await givenHook(kind, refusing(answer));
    const bad = await givenResult([hook], "Poison");
    await updateTask(callerOf(app.owner, NINE), { id: bad.taskId, prompt: "First" });
    await runTaskNow(callerOf(app.owner, NINE), { id: bad.taskId });
    await tick(NINE);
    await queueMessage(db(), { workspaceId: app.owner.workspaceId, kind: "alert", to: hook.to, text: "Second" }, NINE);
    await sendAll(NINE, at("09:01"));
    expect(
      wordsIn(hook)
        .filter((word) => word !== "Poison")
        .sort(),
    ).toEqual(["First", "Second"]);
    expect(await deliveriesNow(bad)).toMatchObject([{ status: "pending" }]);

    hook.answer = () => undefined;
    await sendAll(at("09:01"));
    expect(await deliveriesNow(bad)).toMatchObject([{ status: "sent" }]);
  });

  it("costs only its turn when there are several", async () => {
    const hook = await givenHook("dingtalk_webhook", refusing({ status: 500 }));
    for (let made = 0; made < 8; made += 1) await givenResult([hook], "Poison");
    const good = await givenResult([hook], "First");
    await sendAll(NINE, at("09:01"));
    expect(await deliveriesNow(good)).toMatchObject([{ status: "sent" }]);
  });

  it("raises one alert, and no recovery for the results that pass it", async () => {
    const hook = await givenHook("webhook", () => undefined);
    const task = await givenTask(app.owner, { type: "text", schedule: cron("* 9 * * *"), deliverTo: [hook.to] });
    hook.answer = ({ json }) => (json.run.scheduledFor === NINE.toISOString() ? { status: 500 } : undefined);
    for (let minute = 0; minute < 9; minute += 1) {
      const now = after(minute * 60_000);
      await tick(now);
      await sendAll(now, after(59_000, now));
      await keepUp(now);
    }
    const [stuck] = await runsOf(app.owner, task);
    const alerts = await db().inboxItem.findMany({ where: { kind: "alert" } });
    expect(alerts).toMatchObject([{ runId: stuck.id, reason: { code: "alertLate" } }]);
  });

  it("can be cancelled, which frees the rest and raises no alert, and can then be resent", async () => {
    const api = await restAs(app.owner);
    const hook = await givenHook("dingtalk_webhook", refusing({ status: 500 }));
    const [bad, good] = [await givenResult([hook], "Poison"), await givenResult([hook], "First")];
    await sendDue(NINE);
    const [{ id }] = await deliveriesNow(bad);
    const cancelled = { status: 200, body: { id, status: "cancelled", nextAttemptAt: null } };
    expect(await api("POST", `/deliveries/${id}/cancel`)).toMatchObject(cancelled);
    expect(await api("POST", `/deliveries/${id}/cancel`)).toMatchObject(cancelled);
    await keepUp((await sendAll()).at(-1));
    expect(wordsIn(hook)).toEqual(["Poison", "First"]);
    expect(await db().inboxItem.count({ where: { kind: "alert" } })).toBe(0);

    const [sent] = await deliveriesNow(good);
    for (const action of ["cancel", "send"])
      expect((await api("POST", `/deliveries/${sent.id}/${action}`)).status).toBe(409);
    expect((await api("POST", `/deliveries/${id}/resend`)).body).toMatchObject({ status: "pending", reason: null });
  });

  it.each([
    [200, "sent"],
    [500, "cancelled"],
  ])("is cancelled on its way, is answered %i, and ends %s", async (status, ending) => {
    const answered = latch();
    const hook = await givenHook("webhook", () => answered.opened.then(() => ({ status })));
    const run = await givenResult([hook]);
    const sending = sendDue(NINE);
    await eventually(() => expect(hook.requests).toHaveLength(1));
    await (await restAs(app.owner))("POST", `/deliveries/${(await deliveriesNow(run))[0].id}/cancel`);
    answered.open();
    await sending;
    expect(await sendAll()).toEqual([]);
    expect(await db().delivery.findMany()).toMatchObject([{ status: ending, leaseToken: null }]);
  });

  it("lets Send now end a wait, and pass those in front", async () => {
    const hook = await givenHook("dingtalk_webhook", refusing({ status: 429, headers: { "retry-after": "60" } }));
    const runs = [];
    for (const text of ["Poison", "First", "Second"]) runs.push(await givenResult([hook], text));
    await sendDue(NINE);
    for (const [index, now] of [
      [2, after(5000)],
      [0, after(10_000)],
    ] as const) {
      await sendDeliveryNow(callerOf(app.owner, now), (await deliveriesNow(runs[index]))[0]);
      await sendDue(now);
    }
    expect(wordsIn(hook)).toEqual(["Poison", "Second", "Poison"]);
  });

  it("goes with its task, unless the one who deletes it keeps it", async () => {
    const api = await restAs(app.owner);
    const hook = await givenHook();
    const runs = [];
    for (const text of ["Poison", "Poison", "First", "Second", "Third"]) runs.push(await givenResult([hook], text));
    expect((await api("GET", "/deliveries/pending")).body.items).toContainEqual({ taskId: runs[0].taskId, count: 1 });

    await deleteTask(app.owner, { id: runs[0].taskId });
    await api("POST", "/tasks/bulk", { action: "delete", ids: [runs[1].taskId] });
    await api("DELETE", `/tasks/${runs[2].taskId}?keepDeliveries=true`);
    await api("POST", "/tasks/bulk", { action: "delete", ids: [runs[3].taskId], keepDeliveries: true });
    await sendAll();
    expect(wordsIn(hook).sort()).toEqual(["First", "Second", "Third"]);
    expect(await deliveriesNow(runs[0])).toMatchObject([
      { status: "cancelled", reason: expect.stringContaining("deleted its task") },
    ]);
  });
});

describe("what the outbox keeps", () => {
  it("gives a fire the same webhook-id when it runs again from an older copy of the data", async () => {
    const hooks = [await givenHook(), await givenHook()];
    const { id } = await givenTask(app.owner, {
      type: "text",
      schedule: cron("* 9 * * *"),
      deliverTo: hooks.map(({ to }) => to),
    });
    for (const now of [NINE, NINE, at("09:01")]) {
      await db().run.deleteMany();
      await db().task.update({ where: { id }, data: { nextRunAt: now } });
      await tick(now);
      await sendAll(now);
    }
    const [one, other] = hooks.map(({ requests }) => requests.map(({ headers }) => headers["webhook-id"]));
    expect([one[1], other[1]]).toEqual([one[0], other[0]]);
    expect(new Set([...one, ...other]).size).toBe(4);
  });

  it("drops alerts and replies a week after they ended, and no result or pending one", async () => {
    const [hook, { workspaceId }] = [await givenHook(), app.owner];
    await givenResult([hook]);
    for (const kind of ["alert", "reply"] as const)
      await queueMessage(db(), { workspaceId, kind, to: hook.to, text: "Old" }, NINE);
    await sendAll();
    await queueMessage(db(), { workspaceId, kind: "alert", to: hook.to, text: "Pending" }, NINE);
    await keepUp(after(6 * 86_400_000));
    expect(await db().delivery.count()).toBe(4);
    await keepUp(after(8 * 86_400_000));
    expect(await db().delivery.findMany({ orderBy: { position: "asc" } })).toMatchObject([
      { kind: "result" },
      { text: "Pending" },
    ]);
  });
});

describe("channels", () => {
  const secret = "whsec_c2VjcmV0LXRoYXQtaXMtbG9uZy1lbm91Z2g=";

  it("never gives back a URL or secret, and keeps a blank secret only for the same server", async () => {
    const api = await restAs(app.owner);
    const [first, second] = [await startReceiver(), await startReceiver()];
    const created = await api("POST", "/channels", { kind: " Webhook", name: "Ops", url: ` ${first.url} `, secret });
    expect(created).toMatchObject({ status: 201, body: { shared: true, setup: { secrets: ["url", "secret"] } } });
    const path = `/channels/${created.body.id}`;
    const renamed = await api("PATCH", path, { name: "On call", url: `${first.url}/new`, secret: "" });
    const stored = [await db().channel.findMany(), await db().auditEvent.findMany()];
    expect(JSON.stringify([created, renamed, await api("GET", "/channels"), stored])).not.toMatch(/127\.0|whsec/);

    expect((await api("POST", `${path}/test`)).body).toMatchObject({ ok: true });
    expect(first.requests[0].headers["webhook-signature"]).toMatch(/^v1,/);
    expect(await api("PATCH", path, { url: second.url })).toMatchObject({ status: 400, body: { field: "secret" } });
    await api("PATCH", path, { url: second.url, secret: null });
    second.answer = () => ({ status: 403, body: "Not allowed" });
    expect((await api("POST", `${path}/test`)).body).toEqual({
      ok: false,
      message: "The test message was not sent: HTTP 403: Not allowed",
    });
    expect(second.requests[0].headers["webhook-signature"]).toBeUndefined();
    expect((await api("GET", path)).body.setup).toMatchObject({ secrets: ["url"], lastError: "HTTP 403: Not allowed" });
  });

  it("names the field at fault, and stores nothing", async () => {
    const api = await restAs(app.owner);
    const { url } = await startReceiver();
    const good = { kind: "webhook", name: "Ops", url };
    const refusals = {
      kind: { kind: "pigeon" },
      name: { name: " " },
      url: { url: "" },
      secret: { secret: true },
      token: { token: "x" },
      agentId: { agentId: "default" },
      shared: { kind: "telegram", shared: false },
    };
    for (const [field, changes] of Object.entries(refusals))
      expect(await api("POST", "/channels", { ...good, ...changes })).toMatchObject({ status: 400, body: { field } });
    app.configure({ CARILLON_ALLOWED_HOSTS: "" });
    expect((await api("POST", "/channels", good)).body).toMatchObject({
      field: "url",
      message: expect.stringContaining("CARILLON_ALLOWED_HOSTS"),
    });
    expect(await db().channel.count()).toBe(0);
  });

  it("offers a member only the chats that they are in, and the people in those", async () => {
    const { workspaceId } = app.owner;
    const [fellow, stranger] = [await givenTeammate(app.owner), await givenTeammate(app.owner)];
    const apiUrl = (await startReceiver()).url;
    const channel = await createChannel(app.owner, { kind: "telegram", name: "Bot", botToken: "1:token", apiUrl });
    expect(channel).toMatchObject({ shared: true, agentId: "default", connection: { state: "connecting" } });
    const topic = await createTopic(app.owner, { name: "Group" });
    await addTopicMember(app.owner, { id: topic.id, userId: fellow.userId });
    const [group, direct] = [
      await createConversation(app.owner, { topicId: topic.id }),
      await createConversation(stranger, {}),
    ];
    const channelId = channel.id;
    await db().chat.createMany({
      data: [
        { channelId, externalId: "g", name: "Group", isGroup: true, topicId: topic.id, conversationId: group.id },
        { channelId, externalId: "d", name: "Direct", isGroup: false, conversationId: direct.id },
      ],
    });
    await db().chatUser.createMany({
      data: Object.entries({ fellow, owner: app.owner, stranger }).map(([name, { userId }]) => ({
        channelId,
        workspaceId,
        userId,
        name,
        externalId: name,
      })),
    });

    expect(await listRecipients(fellow, channel)).toMatchObject({
      chats: [{ id: "g", conversationId: group.id }],
      users: [{ id: "fellow" }, { id: "owner" }],
    });
    expect(await listRecipients(stranger, channel)).toMatchObject({
      chats: [{ id: "d" }],
      users: [{ id: "stranger" }],
    });
  });
});
