import { expect, it } from "vitest";
import { review } from "@/engine/upkeep/review";
import { prune } from "@/features/runs/server/retention/prune";
import { setRetention } from "@/features/runs/server/retention/settings";
import { runTaskNow, updateTask } from "@/features/tasks/server/change";
import { getForecast } from "@/features/tasks/server/forecast";
import { db } from "@/server/database/client";
import { finish, givenTask, restAs, setUpApp, tick } from "../../support/app";

// A dollar for each thousand tokens.
const app = setUpApp({ CARILLON_MODEL_INPUT_PRICE: "1000", CARILLON_MODEL_OUTPUT_PRICE: "1000" });

const savings = async () => (await (await restAs(app.owner))("GET", "/usage")).body.savings;
const givenPaused = (fields = {}) => givenTask(app.owner, { enabled: false, ...fields });

/** Each model call in it uses `tokens`. */
async function run(task, tokens = 0) {
  app.model.script = () => ({ text: "Done", usage: { prompt_tokens: tokens - 10, completion_tokens: 10 } });
  const { id } = await runTaskNow(app.owner, task);
  await tick(new Date());
  await finish(id);
  await review(new Date());
}

async function runScript({ id }, script: string, tokens = 0, more = {}) {
  await run(await updateTask(app.owner, { id, script, ...more }), tokens);
}

it("credits each success with the mean of the task's agent runs, less ask() and rescues, and outlasts the runs", async () => {
  const task = await givenPaused();
  for (const tokens of [2000, 4000]) await run(task, tokens);
  expect(await savings()).toMatchObject({ count: 0, runs: 0, savedTokens: null });

  await runScript(task, "return");
  await runScript(task, 'return await ask("Well?")', 500);
  await runScript(task, 'throw new Error("Changed")', 5000);
  await runScript(task, 'await ask("Well?"); throw new Error("Changed")', 100, { onScriptError: "fail" });
  const saved = { runs: 3, spentTokens: 5600, savedTokens: 3400, savedUsd: expect.closeTo(3.4) };
  expect(await savings()).toMatchObject({ ...saved, items: [{ id: task.id, name: "Digest", ...saved }] });

  await setRetention(app.owner, { days: 1 });
  await prune(new Date(Date.now() + 2 * 86_400_000));
  await review(new Date());
  expect(await db().run.count({ where: { quiet: true } })).toBe(0);
  expect(await savings()).toMatchObject(saved);
});

it("claims nothing for a task that its agent never ran, and shows a loss as one", async () => {
  const [born, costly] = [await givenPaused({ script: 'return await ask("Well?")' }), await givenPaused()];
  await run(born, 700);
  expect(await savings()).toMatchObject({ runs: 1, savedTokens: null, savedUsd: null, uncomparedTasks: 1 });

  await run(costly, 1000);
  await runScript(costly, 'return await ask("Well?")', 1500);
  expect(await savings()).toMatchObject({
    ...{ runs: 2, spentTokens: 1500, savedTokens: -500, uncomparedTasks: 1 },
    items: [{ id: costly.id }, { id: born.id, savedTokens: null }],
  });
});

it("forecasts a task with a script from that script's runs alone", async () => {
  const task = await givenPaused();
  await run(task, 1000);
  await runScript(task, 'return await ask("Well?")', 50);
  const forecast = () => getForecast(app.owner, { taskId: task.id, schedule: task.schedule });
  expect((await forecast()).tokensPerRun).toBe(50);
  await updateTask(app.owner, { id: task.id, script: null });
  expect((await forecast()).tokensPerRun).toBe(1000);
});

it("gives no money for a model with no prices", async () => {
  app.configure({ CARILLON_MODEL_INPUT_PRICE: "", CARILLON_MODEL_OUTPUT_PRICE: "" });
  const task = await givenPaused();
  await run(task, 1000);
  await runScript(task, "return 1");
  expect(await savings()).toMatchObject({ savedTokens: 1000, savedUsd: null, unpricedTasks: 1 });
});
