import { beforeEach, describe, expect, it } from "vitest";
import { raiseAlerts } from "@/features/alerts/server/raise";
import { countUnread } from "@/features/inbox/server/inbox";
import { runTaskNow, updateTask } from "@/features/tasks/server/change";
import { db } from "@/server/database/client";
import {
  at,
  cron,
  finish,
  givenOutsider,
  givenTask,
  givenTeammate,
  restAs,
  runsOf,
  setUpApp,
  tick,
} from "../../support/app";

const app = setUpApp();
let api: Awaited<ReturnType<typeof restAs>>;
beforeEach(async () => {
  api = await restAs(app.owner);
});

const inbox = async (query = "") => (await api("GET", `/inbox${query}`)).body.items;
const previews = async (query = "") => (await inbox(query)).map(({ preview }) => preview);
const textTask = (prompt: string, time: string, fields = {}) =>
  givenTask(app.owner, { type: "text", prompt, schedule: cron(`${time} 9 * * *`), ...fields });

async function givenResults(...texts: string[]) {
  const tasks = [];
  for (const [minute, text] of texts.entries()) {
    tasks.push(await textTask(text, String(minute)));
    await tick(at(`09:0${minute}`));
  }
  return tasks;
}

function alert(to = [app.owner], now = at("10:00")) {
  const reason = { code: "tasksNeedOwner", values: { name: "Sam", count: 2, ownerId: "sam" } } as const;
  const alerts = to.map(({ workspaceId, userId }) => ({ workspaceId, userId, reason }));
  return raiseAlerts(db(), alerts, now);
}

describe("filing", () => {
  it("gives a text task's result to its owner alone, and only with Save to inbox on", async () => {
    const admin = await restAs(await givenTeammate(app.owner, "admin"));
    const task = await textTask("**Stand** up", "0");
    await textTask("Unsaved", "0", { saveToInbox: false });
    await tick(at("09:00"));

    const [run] = await runsOf(app.owner, task);
    expect(await inbox()).toMatchObject([
      { kind: "result", taskId: task.id, taskName: "Digest", runId: run.id, preview: "**Stand** up", readAt: null },
    ]);
    expect((await admin("GET", "/inbox")).body).toEqual({ items: [], nextCursor: null });
  });

  it.each([true, false])("keeps to saveToInbox: %s, as it was when an agent's run started", async (saveToInbox) => {
    app.model.script = () => "# News\n\n- **All** [quiet](https://example.com)";
    const task = await givenTask(app.owner, { enabled: false, saveToInbox: !saveToInbox });
    const run = await runTaskNow(app.owner, task);
    await updateTask(app.owner, { id: task.id, saveToInbox });
    await tick(new Date());
    await updateTask(app.owner, { id: task.id, saveToInbox: !saveToInbox });
    expect(await inbox()).toEqual([]);

    await finish(run.id);
    expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded" }]);
    expect(await inbox()).toMatchObject(saveToInbox ? [{ runId: run.id, preview: "News All quiet" }] : []);
  });

  it("files no result for a failed run", async () => {
    app.model.script = () => ({ status: 401 });
    const task = await givenTask(app.owner, { enabled: false });
    const run = await runTaskNow(app.owner, task);
    await tick(new Date());
    await finish(run.id);
    expect(await runsOf(app.owner, task)).toMatchObject([{ status: "failed" }]);
    expect(await inbox("?kind=result")).toEqual([]);
  });
});

describe("reading", () => {
  it("shows no text once the conversation is deleted or out of reach", async () => {
    const [deleted, hidden] = await givenResults("Deleted", "Hidden", "Kept");
    const conversationOf = async (task) => ({ id: (await runsOf(app.owner, task))[0].conversationId });
    await db().conversation.delete({ where: await conversationOf(deleted) });
    const { userId } = await givenTeammate(app.owner);
    await db().conversation.update({ where: await conversationOf(hidden), data: { creatorId: userId } });
    expect(await previews()).toEqual(["Kept", null, null]);
  });

  it("cuts a long result between characters", async () => {
    await givenResults("😀".repeat(5000));
    expect(await previews()).toEqual([`${"😀".repeat(240)}…`]);
  });

  it("words an alert, and says whose tasks it means", async () => {
    await alert();
    expect(await inbox()).toMatchObject([
      {
        kind: "alert",
        taskId: null,
        runId: null,
        reason: expect.stringMatching(/^Sam .* 2 tasks/),
        reasonCode: "tasksNeedOwner",
        taskOwnerId: "sam",
      },
    ]);
  });

  it("filters by state, kind and task, and pages", async () => {
    const [first] = await givenResults("One", "Two", "Three");
    await alert();
    await api("POST", `/inbox/${(await inbox())[1].id}/read`);

    expect(await previews("?unread=TRUE&kind=result")).toEqual(["Two", "One"]);
    expect(await previews("?unread=false")).toEqual(["Three"]);
    expect(await previews(`?taskId=${first.id}`)).toEqual(["One"]);
    expect(await previews("?taskId=nonsense")).toEqual([]);
    const { nextCursor } = (await api("GET", "/inbox?limit=2")).body;
    expect(await previews(`?cursor=${nextCursor}`)).toEqual(["Two", "One"]);
    expect((await api("GET", "/inbox?unread=perhaps")).body.message).toBe("unread: This must be true or false.");
  });

  it("stops counting unread items at a hundred", async () => {
    await alert(Array(3).fill(app.owner));
    expect(await countUnread(app.owner)).toEqual({ count: 3 });
    await alert(Array(120).fill(app.owner));
    expect(await countUnread(app.owner)).toEqual({ count: 100 });
  });
});

describe("marking", () => {
  it("marks an item read once, and unread again, even for a viewer", async () => {
    const viewer = await givenTeammate(app.owner, "viewer");
    await alert([viewer]);
    api = await restAs(viewer);
    const path = `/inbox/${(await inbox())[0].id}`;

    const { readAt } = (await api("POST", `${path}/read`)).body;
    expect(readAt).toEqual(expect.any(String));
    expect((await api("POST", `${path}/read`)).body.readAt).toBe(readAt);
    expect(await countUnread(viewer)).toEqual({ count: 0 });
    expect((await api("POST", `${path}/unread`)).body.readAt).toBeNull();
    expect(await countUnread(viewer)).toEqual({ count: 1 });
  });

  it("marks all read only up to the given item, within the filter and one's own inbox", async () => {
    const teammate = await givenTeammate(app.owner);
    await givenResults("One", "Two", "Three");
    await alert([app.owner, teammate], at("08:00"));
    const upTo = (await inbox())[1].id;

    expect((await api("POST", "/inbox/read-all", { upTo, kind: "result" })).body).toEqual({ count: 2 });
    expect((await api("POST", "/inbox/read-all", { upTo })).body).toEqual({ count: 1 });
    expect(await previews("?unread=true")).toEqual(["Three"]);
    expect(await countUnread(teammate)).toEqual({ count: 1 });
  });

  it("tells apart items of the same instant", async () => {
    await alert(Array(3).fill(app.owner));
    const [newest, middle] = await inbox();
    await api("POST", "/inbox/read-all", { upTo: middle.id });
    expect(await inbox("?unread=true")).toEqual([newest]);
  });

  it("is not found for an admin or an outsider, and changes nothing", async () => {
    await alert([app.owner, app.owner]);
    await api("POST", `/inbox/${(await inbox())[0].id}/read`);
    const before = await inbox();
    const [read, unread] = before;
    for (const other of [await givenTeammate(app.owner, "admin"), await givenOutsider()]) {
      const call = await restAs(other);
      const answers = [
        await call("GET", `/inbox/${read.id}`),
        await call("POST", `/inbox/${read.id}/unread`),
        await call("POST", `/inbox/${unread.id}/read`),
        await call("POST", "/inbox/read-all", { upTo: read.id }),
      ];
      expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    }
    expect(await inbox()).toEqual(before);
  });
});
