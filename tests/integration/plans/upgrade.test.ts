import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { advanceRun } from "@/engine/step/advance";
import { db } from "@/server/database/client";
import { at, givenTask, setUpApp, tick } from "../../support/app";
import { createPlan, plansOn } from "../../support/plans";
import { root } from "../../support/programs";

const app = setUpApp();

it("migrates the steps of a run that was part-way through its plan", async () => {
  await plansOn(app.owner, { needUserConfirm: false });
  await givenTask(app.owner, { prompt: "/plan Tidy" });
  const replies = [createPlan("Read"), "Too soon."];
  app.model.script = () => replies.shift();
  await tick(at("09:00"));
  const { id } = await db().run.findFirst();
  for (let step = 0; step < 3; step += 1) await advanceRun(id);
  const contents = async () =>
    (await db().runStep.findMany({ orderBy: { index: "asc" } })).map(({ content }) => content);
  const current = await contents();
  expect(current).toMatchObject([{}, { resetsLimits: true }, { feedback: expect.stringContaining("not finished") }]);

  await db().$executeRaw`
    UPDATE run_steps SET content = jsonb_set(content - 'resetsLimits' - 'feedback', '{result,beginsSubtask}', 'true')`;
  expect(await contents()).not.toEqual(current);
  const migration = readFileSync(
    `${root}/prisma/migrations/20270102150500_generalise_step_marks/migration.sql`,
    "utf8",
  );
  for (const statement of migration.trim().split(/;$/m).filter(Boolean)) await db().$executeRawUnsafe(statement);
  expect(await contents()).toEqual(current);
});
