import { text } from "node:stream/consumers";
import { beforeEach, describe, expect, it } from "vitest";
import type { Actor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { keepUp } from "@/engine/upkeep/upkeep";
import { setAlertSettings } from "@/features/alerts/server/alert-settings";
import { createChannel } from "@/features/channels/server/channels";
import { getChannel } from "@/features/channels/server/read";
import { testChannel } from "@/features/channels/server/send-test";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { exportRuns } from "@/features/runs/server/export";
import { prune } from "@/features/runs/server/retention/prune";
import { setRetention } from "@/features/runs/server/retention/settings";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { at, cron, finish, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";
import { givenSite } from "../../support/integration-tools";
import { startReceiver } from "../../support/receiver";
import { call, inTurn, resultsIn } from "../../support/scripts";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
const WORD = "merger_with_acme";
const refuse = () => ({ status: 400, error: { message: `Bad input: ${WORD}` } });
let member: Actor;
beforeEach(async () => {
  member = await givenTeammate(app.owner);
});

async function sendAll(now: Date) {
  for (const { lane } of await readyLanes(now, now)) await deliver(lane, () => now);
}

/** All that a driver does at that time. */
async function pass(now = at("09:00")) {
  await tick(now);
  for (const { id } of await db().run.findMany({ where: { status: "running" } })) await finish(id, () => now);
  await sendAll(now);
  await keepUp(now);
  await sendAll(now);
}

/** Everything about runs that the actor can read. */
async function readBy(actor: Actor) {
  const api = await restAs(actor);
  const runs = (await db().run.findMany()).map(({ id }) => `/runs/${id}`);
  const paths = ["/runs", "/tasks", "/inbox", "/channels", "/alerts/settings", ...runs];
  const answers = await Promise.all(paths.map(async (path) => (await api("GET", path)).body));
  return JSON.stringify(answers) + (await text(await exportRuns(actor, {})));
}

/** The tables that still hold the word. */
async function stored() {
  const found = [];
  for (const model of Object.values(Prisma.ModelName)) {
    const rows = await db()[model[0].toLowerCase() + model.slice(1)].findMany();
    if (JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? 0 : value)).includes(WORD)) found.push(model);
  }
  return found;
}

async function givenHook(owner: Actor, answer?: Parameters<typeof startReceiver>[0]) {
  const receiver = await startReceiver(answer);
  const { id } = await createChannel(owner, { kind: "webhook", name: `Hook ${receiver.url}`, url: receiver.url });
  return { id, to: { channelId: id }, receiver };
}

/** Each makes a task of the member's whose run is quoted from outside. */
const SOURCES = {
  "a provider's refusal": () => {
    app.model.script = refuse;
    return givenTask(member);
  },
  "a made-up tool": () => {
    app.model.script = () => call(WORD);
    return givenTask(member);
  },
  "a reported failure": () => {
    app.model.script = () => call("report_failure", { reason: WORD });
    return givenTask(member);
  },
  "a pre-check's error": async () => {
    const site = await givenSite((response) => response.writeHead(403, WORD).end());
    return givenTask(member, { precheck: { url: site.url } });
  },
  "a receiver's error": async () => {
    const { to } = await givenHook(app.owner, () => ({ status: 400, body: `Bad body: ${WORD}` }));
    return givenTask(member, { deliverTo: [to] });
  },
};

it("keeps text that was held back for the run's readers, and erases it with the conversation", async () => {
  app.model.script = () => ({ ...call("nothing_to_report"), text: WORD });
  await givenTask(member, { quiet: true });
  await pass();
  expect(await readBy(member)).toContain(WORD);
  expect(await readBy(app.owner)).not.toContain(WORD);
  await deleteConversation(member, await db().conversation.findFirst());
  expect(await stored()).toEqual([]);
});

describe.each(Object.entries(SOURCES))("%s", (_, givenQuotedTask) => {
  let own: Awaited<ReturnType<typeof givenHook>>;
  beforeEach(async () => {
    own = await givenHook(member);
    await setAlertSettings(member, { alertsTo: own.to });
    await givenQuotedTask();
    await pass();
  });

  it("is read only by the run's readers, and goes with its conversation", async () => {
    expect(await readBy(member)).toContain(WORD);
    expect(own.receiver.requests.map(({ body }) => body.replaceAll("\\", "")).join()).toContain(WORD);
    expect(await readBy(app.owner)).not.toContain(WORD);
    expect(await readBy(await givenTeammate(app.owner, "viewer"))).not.toContain(WORD);

    await deleteConversation(member, await db().conversation.findFirst());
    expect([await stored(), await db().delivery.count({ where: { kind: "alert" } })]).toEqual([[], 0]);
  });

  it("goes with its trace", async () => {
    await db().task.updateMany({ data: { status: "paused" } });
    await setRetention(app.owner, { days: 1 });
    await db().delivery.updateMany({ where: { status: "pending" }, data: { status: "failed" } });
    await prune(new Date(+at("09:00") + 3 * 86_400_000));
    expect([await stored(), await db().delivery.count({ where: { kind: "alert" } })]).toEqual([[], 0]);
  });
});

it("keeps a private chat's words out of a viewer's list of runs", async () => {
  app.model.script = refuse;
  await sendMessage(member, { id: (await createConversation(member, {})).id, text: WORD });
  await pass(new Date());
  const seen = await readBy(await givenTeammate(app.owner, "viewer"));
  expect(seen).toContain("refused the request");
  expect(seen).not.toContain(WORD);
});

it("sends an alert to a shared channel without its quote", async () => {
  const shared = await givenHook(app.owner);
  await setAlertSettings(member, { alertsTo: shared.to });
  await SOURCES["a provider's refusal"]();
  await pass();
  expect(shared.receiver.requests.map(({ json }) => json.result)).toEqual([expect.stringContaining("refused")]);
  expect(shared.receiver.requests[0].body).not.toContain("acme");
});

it("shows an admin the status of another's failed delivery, and all of a failed test", async () => {
  const hook = await givenHook(app.owner, ({ json }) => ({ status: 400, body: json.result }));
  await givenTask(member, { type: "text", prompt: WORD, deliverTo: [hook.to] });
  await pass();
  expect((await getChannel(app.owner, hook)).setup.lastError).toMatch(/^HTTP 400\. The rest may quote the message/);
  await testChannel(app.owner, { id: hook.id });
  expect((await getChannel(app.owner, hook)).setup.lastError).toMatch(/^HTTP 400: This channel/);
});

it("tells the owner of a late result nothing of the message that is in its way", async () => {
  app.model.script = ({ prompt }) => (prompt === "Private" ? WORD : "Plain");
  const hook = await givenHook(app.owner, ({ json }) => ({ status: 503, body: `No: ${json.result}` }));
  await givenTask(member, { prompt: "Private", deliverTo: [hook.to] });
  await givenTask(app.owner, { schedule: cron("1 9 * * *"), deliverTo: [hook.to] });
  for (let minute = 0; minute < 10; minute++) await pass(at(`09:0${minute}`));
  const seen = await readBy(app.owner);
  expect(seen).toContain("alertLate");
  expect(seen).not.toContain(WORD);
  expect(await readBy(member)).toContain(`No: ${WORD}`);
});

it("gives the agent's task tools a reason without its quote", async () => {
  const task = await SOURCES["a provider's refusal"]();
  await pass();
  app.model.script = inTurn(call("list_tasks"), call("get_task", { id: task.id }), "Done");
  await sendMessage(callerOf(member, at("09:05")), { id: (await createConversation(member, {})).id, text: "Why?" });
  await pass(at("09:05"));
  const results = resultsIn(app.model.requests.at(-1));
  expect(results).toEqual(Array(2).fill(expect.stringContaining("refused the request")));
  expect(results.join()).not.toContain(WORD);
});
