import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { withConnection } from "@/server/database/open";
import { parseSettings } from "@/server/settings";
import { runCli } from "../../support/cli";
import { snapshot } from "../../support/dumps";
import { startSignedWebhook } from "../../support/fakes/signed-webhook";
import { root } from "../../support/programs";
import { initEnv, startServer } from "../../support/server";
import { freshStorage, scratchFolder } from "../../support/storage";
import { eventually } from "../../support/wait";

const ALLOWED = { CARILLON_ALLOWED_HOSTS: "127.0.0.1" };
const rowsIn = (env: Record<string, string>) => withConnection(parseSettings(env), root, snapshot);

async function start(env: Record<string, string>) {
  const server = await startServer({ ...env, ...ALLOWED });
  onTestFinished(async () => void (await server.kill()));
  return server;
}

it("moves an install from the embedded database to PostgreSQL, where its tasks go on firing", async () => {
  const webhook = await startSignedWebhook();
  onTestFinished(webhook.stop);
  const [embedded, postgres] = [await freshStorage("embedded"), await freshStorage("postgres")];
  const folder = scratchFolder();
  const file = path.join(folder, "backup.jsonl.gz");

  const old = await start({ ...embedded, ...initEnv });
  const { body: channel } = await old.api("POST", "/channels", { kind: "webhook", name: "Hook", ...webhook.config });
  const schedule = { kind: "cron", cron: "0 0 29 2 *", timezone: "UTC" };
  const text = { type: "text", schedule, deliverTo: [{ channelId: channel.id }] };
  const { body: task } = await old.api("POST", "/tasks", { ...text, name: "Before", prompt: "Before the move" });
  await old.api("POST", `/tasks/${task.id}/run`);
  await eventually(() => expect(webhook.messages).toHaveLength(1));

  const live = await runCli(["backup", file], { env: embedded });
  expect(live).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(path.join(embedded.CARILLON_DATA_DIR, "secret")),
  });
  expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([["backup.jsonl.gz"], 0o600]);

  const refused = await runCli(["restore", file], { env: postgres });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: .*Set CARILLON_SECRET.*\n$/) });

  const soon = { kind: "once", runAt: new Date(Date.now() + 3000).toISOString() };
  await old.api("POST", "/tasks", { ...text, name: "After", prompt: "After the move", schedule: soon });
  await old.stop();
  expect(await runCli(["backup", file], { env: embedded })).toMatchObject({ code: 0 });

  const CARILLON_SECRET = readFileSync(path.join(embedded.CARILLON_DATA_DIR, "secret"), "utf8");
  const env = { ...postgres, CARILLON_SECRET };
  expect(await runCli(["restore", "-"], { env, input: readFileSync(file) })).toMatchObject({ code: 0, stderr: "" });
  const moved = await rowsIn(postgres);
  expect(moved).toEqual(await rowsIn(embedded));
  expect([moved.rows.tasks.length, moved.rows.runs.length]).toEqual([2, 1]);

  const { api } = await start(env);
  await eventually(() =>
    expect(webhook.messages.map(({ result }) => result)).toEqual(["Before the move", "After the move"]),
  );
  expect((await api("GET", "/runs")).body.items).toMatchObject([
    { trigger: "scheduled", status: "succeeded", scheduledFor: soon.runAt },
    { trigger: "manual", status: "succeeded" },
  ]);
});

it("says in one line that there is no database, backup or folder, and makes nothing", async () => {
  const folder = scratchFolder();
  const missing = path.join(folder, "missing", "backup.gz");
  const [env, postgres] = [{ CARILLON_DATA_DIR: folder }, await freshStorage("postgres")];
  const results = await Promise.all([
    runCli(["backup", path.join(folder, "a.gz")], { env }),
    runCli(["backup", path.join(folder, "a.gz")], { env: postgres }),
    runCli(["backup", missing], { env: postgres }),
    runCli(["restore", missing], { env }),
  ]);
  const causes = ["There is no database", "Carillon has never used", "Can't write", "Can't read"];
  expect(results).toMatchObject(
    causes.map((cause) => ({ code: 1, stderr: expect.stringMatching(new RegExp(`^error: ${cause}.*\n$`)) })),
  );
  expect(readdirSync(folder)).toEqual([]);
});
