import { expect, it, onTestFinished } from "vitest";
import { handleHealth } from "@/api/health";
import { recordTick } from "@/engine/upkeep/last-tick";
import { db } from "@/server/database/client";
import { describeError } from "@/server/describe-error";
import { processWide } from "@/server/process-wide";
import { at, cron, finish, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { eventually } from "../../support/wait";

const app = setUpApp();

// `npm run chaos -- --faults disk` fills a real one.
it("says that the disk is full, and keeps a model's answer until there is room for it", async () => {
  const task = await givenTask(app.owner, { schedule: cron("0 9 * * *") });
  await tick(at("09:00"));
  await recordTick(new Date());
  const [{ id }] = await runsOf(app.owner, task);
  const free = () => db().$executeRawUnsafe("DROP FUNCTION IF EXISTS refuse CASCADE");
  onTestFinished(async () => {
    await free();
    processWide("disk", () => ({ fullUntil: 0 })).fullUntil = 0;
  });
  await db().$executeRawUnsafe(
    "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'",
  );
  await db().$executeRawUnsafe("CREATE TRIGGER refuse BEFORE INSERT ON run_steps EXECUTE FUNCTION refuse()");

  const finished = finish(id, () => at("09:00"));
  await eventually(async () => {
    expect(await (await handleHealth()).json()).toEqual({ status: "down", message: "The database's disk is full." });
  });
  expect(describeError(new Error("A failed write"), "en").message).toContain("disk is full");
  await free();
  await finished;
  expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded" }]);
  expect(app.model.requests).toHaveLength(1);
});
