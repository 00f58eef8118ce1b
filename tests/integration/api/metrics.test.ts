import { beforeEach, expect, it, onTestFinished } from "vitest";
import { handleMetrics } from "@/api/metrics";
import { getStatus } from "@/api/status";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { claimDue } from "@/engine/schedule/claim";
import { readLastDay } from "@/engine/upkeep/last-day";
import { problemsOf } from "@/features/admin/problems";
import { cancelOpenRuns } from "@/ledger/cancel";
import { withQueue } from "@/ledger/lock";
import { db } from "@/server/database/client";
import { metrics } from "@/server/metrics";
import { at, cron, finish, givenTask, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { asUser } from "../../support/callers";
import { startSignedWebhook } from "../../support/fakes/signed-webhook";

const TOKEN = "metrics-token-0123456789-0123456789";
const app = setUpApp({ CARILLON_METRICS_TOKEN: TOKEN, CARILLON_ALLOWED_HOSTS: "127.0.0.1" });

beforeEach(async () => {
  metrics.registry.resetMetrics();
  await db().user.updateMany({ data: { isInstanceAdmin: true } });
  await db().enginePulse.deleteMany();
});

const ask = (token: string) =>
  handleMetrics(new Request("http://carillon.test/api/metrics", { headers: { authorization: `Bearer ${token}` } }));

async function scrape() {
  const samples = (await (await ask(TOKEN)).text()).matchAll(/^carillon_(\S+) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name.replaceAll('"', ""), Number(value)]));
}

it("gives metrics only for the token, and none if there is no token", async () => {
  expect([(await ask(TOKEN)).status, (await ask(`${TOKEN}0`)).status, (await ask("")).status]).toEqual([200, 401, 401]);
  app.configure({ CARILLON_METRICS_TOKEN: "" });
  expect((await ask("")).status).toBe(404);
});

it("counts lateness, outcomes, deliveries and tokens, as the status page does", async () => {
  const webhook = await startSignedWebhook();
  onTestFinished(webhook.stop);
  const api = await restAs(app.owner);
  const channel = (await api("POST", "/channels", { kind: "webhook", name: "Hook", ...webhook.config })).body;
  app.model.script = ({ prompt }) => (prompt === "Fail" ? { status: 401 } : "Done");
  await givenTask(app.owner, { type: "text", deliverTo: [{ channelId: channel.id }] });
  await givenTask(app.owner, { type: "text", schedule: cron("30 8 * * *") });
  const tasks = [];
  for (const prompt of ["Succeed", "Fail", "Cancel"]) tasks.push(await givenTask(app.owner, { prompt }));
  expect(await scrape()).toMatchObject({ active_tasks: 5, overdue_tasks: 5, database_up: 1, engine_up: 0 });

  await tick(at("09:00:02"));
  expect(await scrape()).toMatchObject({ "open_runs{status=running}": 3, pending_deliveries: 1 });
  const [good, bad, cancelled] = await Promise.all(tasks.map(async (task) => (await runsOf(app.owner, task))[0]));
  for (const { id } of [good, bad]) await finish(id);
  await api("POST", `/runs/${cancelled.id}/cancel`);
  for (const { lane } of await readyLanes(new Date(), new Date())) await deliver(lane);

  expect(await scrape()).toMatchObject({
    fire_lateness_seconds_count: 4,
    fire_lateness_seconds_sum: 8,
    "runs_total{status=succeeded}": 2,
    "runs_total{status=failed}": 1,
    "runs_total{status=cancelled}": 1,
    "runs_total{status=skipped_missed}": 1,
    "deliveries_total{outcome=sent}": 1,
    "tokens_total{direction=input}": 12,
    "tokens_total{direction=output}": 5,
    "open_runs{status=running}": 0,
    pending_deliveries: 0,
  });
  expect((await getStatus(asUser(app.owner.userId, { now: at("12:00") }))).lastDay).toEqual({
    runs: 5,
    isSample: false,
    outcomes: { succeeded: 2, failed: 1, cancelled: 1, skipped_missed: 1 },
    deliveries: { sent: 1 },
    lateness: { median: 2, p95: 2, worst: 2 },
    tokens: 17,
  });
  expect(await readLastDay(at("12:00"), 2)).toMatchObject({ runs: 2, isSample: true });
  expect(await readLastDay(new Date())).toMatchObject({ runs: 0, outcomes: {}, lateness: null, tokens: 0 });
});

it("counts a fire that a newer one replaces, and nothing that is rolled back", async () => {
  await givenTask(app.owner, { schedule: cron("0,1 9 * * *") });
  await claimDue(at("09:00"));
  await claimDue(at("09:01"));
  const undone = withQueue(async (tx) => {
    await cancelOpenRuns(tx, {}, { code: "taskPaused" }, at("09:02"));
    throw new Error("Undone");
  });
  await expect(undone).rejects.toThrow("Undone");
  const counted = Object.entries(await scrape()).filter(([name, value]) => name.startsWith("runs_total") && value > 0);
  expect(counted).toEqual([["runs_total{status=skipped_busy}", 1]]);
});

it("tells the admin of an engine that has stopped or fallen behind", async () => {
  await givenTask(app.owner);
  const problemsAt = async (time: string) => problemsOf(await getStatus(asUser(app.owner.userId, { now: at(time) })));
  await db().enginePulse.create({ data: { id: 1, tickedAt: at("09:00") } });
  expect([await problemsAt("09:00:10"), await problemsAt("09:01"), await problemsAt("09:05")]).toEqual([
    [],
    ["behind"],
    ["stopped"],
  ]);
});
