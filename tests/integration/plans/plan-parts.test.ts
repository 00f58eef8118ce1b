import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { listEarlierPlans } from "@/features/plans/server/read";
import { db } from "@/server/database/client";
import { finish, setUpApp, tick } from "../../support/app";
import { planner, plansOn } from "../../support/plans";

vi.mock("@/features/plans/server/parts", () => import("../../../docs/examples/plan-parts"));

const app = setUpApp();

it("runs a plan on the manual's example of other storage and hints", async () => {
  const folder = await mkdtemp(join(tmpdir(), "carillon-plans-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  app.configure({ CARILLON_DATA_DIR: folder });
  await plansOn(app.owner);
  app.model.script = planner(["Read", "Write"]);
  const { id } = await createConversation(app.owner, {});
  for (const text of ["/plan tidy the docs", "ok"]) {
    const { runId } = await sendMessage(app.owner, { id, text });
    await tick(new Date());
    await finish(runId);
  }

  const { items } = await listEarlierPlans(app.owner, { id, limit: 10 });
  expect(items).toMatchObject([{ state: "done" }]);
  expect(await readdir(join(folder, "plans", id))).toEqual([`${items[0].id}.json`]);
  expect(await db().plan.count()).toBe(0);
  expect(
    app.model.requests.filter(({ briefing }) => briefing.split("\n\n").at(-1).includes("Name your sources")),
  ).toHaveLength(1);
});
