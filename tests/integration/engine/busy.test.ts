import { expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { getActivity, sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { getRun } from "@/features/runs/server/runs";
import { runTaskNow, updateTask } from "@/features/tasks/server/change";
import { db } from "@/server/database/client";
import { at, cron, finish, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { textsIn } from "../../support/scripts";

const app = setUpApp();
const statuses = async (task: { id: string }) => (await runsOf(app.owner, task)).map((run) => run.status);

async function givenBusyConversation() {
  const { id } = await createConversation(app.owner, {});
  const { runId } = await sendMessage(callerOf(app.owner, at("08:59")), { id, text: "Hello" });
  await tick(at("08:59"));
  return { id, runId, target: { mode: "fixed", conversationId: id } as const };
}

it.each(["agent", "text"] as const)(
  "retries a busy %s fire after 30 s, 2 min and 5 min, then skips it",
  async (type) => {
    const { target } = await givenBusyConversation();
    const task = await givenTask(app.owner, { type, target });

    const seen = [];
    for (const time of ["09:00:00", "09:00:29", "09:00:30", "09:02:30", "09:07:29", "09:07:30"]) {
      await tick(at(time));
      const [run] = await runsOf(app.owner, task);
      seen.push([
        run.status,
        run.retryCount,
        run.nextRetryAt?.slice(11, 19),
        /attempt \d of \d|\d attempts/.exec(run.reason)?.[0],
      ]);
    }
    expect(seen).toEqual([
      ["claimed", 1, "09:00:30", "attempt 2 of 4"],
      ["claimed", 1, "09:00:30", "attempt 2 of 4"],
      ["claimed", 2, "09:02:30", "attempt 3 of 4"],
      ["claimed", 3, "09:07:30", "attempt 4 of 4"],
      ["claimed", 3, "09:07:30", "attempt 4 of 4"],
      ["skipped_busy", 3, undefined, "4 attempts"],
    ]);
  },
);

it("replaces a waiting fire with the next, so that no backlog bursts out", async () => {
  const task = await givenTask(app.owner, { schedule: cron("* 9 * * *") });
  for (const time of ["09:00", "09:01", "09:02", "09:03"]) await tick(at(time));
  await finish((await runsOf(app.owner, task))[0].id);
  await tick(at("09:03:05"));

  expect(await runsOf(app.owner, task)).toMatchObject([
    { status: "succeeded" },
    { status: "skipped_busy", reasonCode: "superseded", nextRetryAt: null },
    { status: "skipped_busy", reasonCode: "superseded" },
    { status: "running", startedAt: at("09:03:05").toISOString() },
  ]);
});

it("lets a task overlap itself up to its concurrency, counting a run that waits for approval", async () => {
  const task = await givenTask(app.owner, { maxConcurrency: 2 });
  const first = await runTaskNow(callerOf(app.owner, at("08:10")), task);
  await tick(at("08:10"));
  await db().run.update({ where: { id: first.id }, data: { status: "waiting", availableAt: at("23:00") } });
  for (const time of ["08:11", "08:12"]) await runTaskNow(callerOf(app.owner, at(time)), task);
  await tick(at("08:12"));
  expect(await statuses(task)).toEqual(["waiting", "running", "claimed"]);
});

it("serves fires that share a conversation one at a time, and spends no retry on losing a turn", async () => {
  const { target, runId } = await givenBusyConversation();
  for (let n = 0; n < 6; n += 1) await givenTask(app.owner, { target });
  await tick(at("09:00"));

  await finish(runId);
  for (let n = 0; n < 6; n += 1) {
    await tick(at("09:00:10"));
    const running = await db().run.findMany({ where: { status: "running" } });
    expect(running).toMatchObject([{ retryCount: 1 }]);
    await finish(running[0].id);
  }
});

it("queues chat messages in order for as long as it takes", async () => {
  const { id, runId } = await givenBusyConversation();
  const second = await sendMessage(callerOf(app.owner, at("09:00")), { id, text: "Second" });
  await sendMessage(callerOf(app.owner, at("09:01")), { id, text: "Third" });
  for (const time of ["09:01", "10:00", "11:00", "12:00", "13:00"]) await tick(at(time));
  expect(await getActivity(app.owner, { id })).toMatchObject({
    running: { id: runId },
    queued: [
      { text: "Second", retryCount: 0 },
      { text: "Third", retryCount: 0 },
    ],
  });

  await finish(runId);
  await tick(at("13:00"));
  await finish(second.runId);
  const sent = textsIn(app.model.requests.at(-1)).slice(1);
  expect(sent).toEqual(["Hello", "Answer to: Hello", "Second"]);
});

it("gives an edit to a run that has not started, and not to one that has", async () => {
  const task = await givenTask(app.owner, { prompt: "Old" });
  const started = await runTaskNow(callerOf(app.owner, at("08:10")), task);
  const waiting = await runTaskNow(callerOf(app.owner, at("08:11")), task);
  await tick(at("08:11"));
  const { id: conversationId } = await createConversation(app.owner, {});
  await updateTask(app.owner, { id: task.id, prompt: "New", type: "text", target: { mode: "fixed", conversationId } });

  await finish(started.id);
  await tick(at("08:11:10"));
  expect(await getRun(app.owner, started)).toMatchObject({ output: "Answer to: Old" });
  expect(await getRun(app.owner, waiting)).toMatchObject({ output: "New", conversationId });
});

it("has a database that itself refuses two running runs in a conversation", async () => {
  const { id } = await givenBusyConversation();
  const { runId } = await sendMessage(app.owner, { id, text: "Second" });
  await expect(db().run.update({ where: { id: runId }, data: { status: "running" } })).rejects.toMatchObject({
    code: "P2002",
  });
});
