import { randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import { updateAgent } from "@/features/agents/server/agents";
import { createModel, deleteModel } from "@/features/agents/server/models";
import { at, cron, givenOutsider, givenTask, givenTeammate, restAs, setUpApp } from "../../support/app";
import { fired } from "../../support/fires";
import { givenMcpTools } from "../../support/mcp-tools";
import { callIndexed, inTurn, resultsIn } from "../../support/scripts";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
const NEW = { name: "Digest", prompt: "Sum up", schedule: cron("0 9 * * *") };
const givenModel = (modelName: string, admin = app.owner) =>
  createModel(admin, { provider: "compatible", modelName, baseUrl: app.model.env.OPENAI_BASE_URL });
const modelsCalled = () => app.model.requests.splice(0).map(({ body }) => body.model);

it("runs on the task's model, then on the agent's fallback, and on the agent's own once it is deleted", async () => {
  const [small, spare] = [await givenModel("small"), await givenModel("spare")];
  await updateAgent(app.owner, { id: "default", fallbackModelId: spare.id });
  const task = await givenTask(app.owner, { modelId: small.id, schedule: cron("0 * * * *") }, at("08:30"));
  await fired(app.owner, task);
  expect(modelsCalled()).toEqual(["small"]);

  app.model.script = ({ body }) => (body.model === "small" ? { status: 401 } : "Done");
  await fired(app.owner, task, "10:00");
  expect(modelsCalled()).toEqual(["small", "spare"]);

  await deleteModel(app.owner, small);
  await fired(app.owner, task, "11:00");
  expect(modelsCalled()).toEqual(["mock-model"]);
  const api = await restAs(app.owner);
  expect(await api("PATCH", `/tasks/${task.id}`, { name: "Renamed", modelId: small.id })).toMatchObject({
    status: 200,
  });
});

it("lets a member choose both over REST, and go back to the agent's", async () => {
  const { id: modelId } = await givenModel("small");
  const api = await restAs(await givenTeammate(app.owner));
  expect((await api("GET", "/models/names")).body.items).toEqual([{ id: modelId, name: "small" }]);
  const { body: task } = await api("POST", "/tasks", { ...NEW, modelId, toolsets: ["web", "sql", "web"] });
  expect(task).toMatchObject({ modelId, toolsets: ["sql", "web"] });
  const edited = async (changes: object) => (await api("PATCH", `/tasks/${task.id}`, changes)).body;
  expect(await edited({ toolsets: [] })).toMatchObject({ modelId, toolsets: [] });
  expect(await edited({ modelId: null, toolsets: null })).toMatchObject({ modelId: null, toolsets: null, revision: 3 });
});

it("refuses another workspace's model or server, an unknown toolset, and a required tool that is left out", async () => {
  const outsider = await givenOutsider();
  const [model, [server]] = [await givenModel("theirs", outsider), await givenMcpTools(outsider, 1)];
  const api = await restAs(app.owner);
  const { id } = await givenTask(app.owner);
  for (const [fields, field] of [
    [{ modelId: model.id }, "modelId"],
    [{ modelId: "small", maxRunTokens: 50_000 }, "modelId"],
    [{ toolsets: [server.id] }, "toolsets"],
    [{ toolsets: [randomUUID()] }, "toolsets"],
    [{ toolsets: ["webb"] }, "toolsets"],
    [{ toolsets: ["sandbox"], success: { tools: ["web_fetch"] } }, "success.tools"],
  ] as const) {
    const answers = [
      await api("POST", "/tasks", { ...NEW, ...fields }),
      await api("PATCH", `/tasks/${id}`, fields),
      await api("POST", "/test-runs", { prompt: "Try", ...fields }),
    ];
    for (const { body } of answers) expect(body.message, JSON.stringify(fields)).toContain(field);
  }
});

it("lets no run widen its own task's tools", async () => {
  const task = await givenTask(app.owner, { toolsets: ["tasks"] });
  app.model.script = inTurn(callIndexed("update_task", { id: task.id, toolsets: ["tasks", "web"] }), "Done");
  await fired(app.owner, task);
  expect(resultsIn(app.model.requests.at(-1))[0]).toMatch(/not valid.*toolsets/s);
});
