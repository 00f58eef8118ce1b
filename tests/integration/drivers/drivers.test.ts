import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from "vitest";
import { handleHealth } from "@/api/health";
import { startRunner } from "@/drivers/runner/runner";
import { claimDue } from "@/engine/schedule/claim";
import { isTicking, recordTick } from "@/engine/upkeep/last-tick";
import { decideApproval, listApprovals } from "@/features/approvals/server/approvals";
import { createChannel } from "@/features/channels/server/channels";
import { cancelDelivery, sendDeliveryNow } from "@/features/channels/server/delivery-actions";
import { getActivity, sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { listMessages } from "@/features/conversations/server/messages";
import { saveConnection } from "@/features/integrations/server/connections/manage";
import { cancelRun, getRun } from "@/features/runs/server/runs";
import { backfillTask } from "@/features/tasks/server/backfill/start";
import { deleteTask, pauseTask, resumeTask, runTaskNow, updateTask } from "@/features/tasks/server/change";
import { receiveEvent } from "@/features/tasks/server/events/receive";
import { startMailWatcher } from "@/features/tasks/server/mail/watcher";
import { getTask } from "@/features/tasks/server/read";
import { retryRun } from "@/features/tasks/server/retry";
import { createTriggerUrl } from "@/features/tasks/server/trigger-url";
import { hasOtherServers } from "@/server/changes";
import { db } from "@/server/database/client";
import { cron, givenTask, runsOf, setUpApp } from "../../support/app";
import { startDovecot } from "../../support/dovecot";
import { driveWithInngest } from "../../support/drivers";
import { startRealInngest } from "../../support/inngest-program";
import { startInngestStandIn } from "../../support/inngest-stand-in";
import { echo, latch, NEVER } from "../../support/mock-model";
import { programs } from "../../support/programs";
import { startReceiver } from "../../support/receiver";
import { call, inTurn } from "../../support/scripts";
import { scratchFolder } from "../../support/storage";
import { eventually } from "../../support/wait";

// One suite, in real time, for both drivers. Nothing here calls the engine, but to stand in for a wrong clock.

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
const drivers = {
  runner: async () => startRunner(),
  Inngest: async () =>
    driveWithInngest(
      app,
      await (programs.inngest
        ? startRealInngest(programs.inngest, scratchFolder(), inject("postgresUrl"))
        : startInngestStandIn()),
      Boolean(programs.inngest && app.env.DATABASE_URL),
    ),
};

const fromNow = (ms: number) => new Date(Date.now() + ms);
const once = (runAt: Date) => ({ kind: "once", runAt: runAt.toISOString() }) as const;
const newTask = (fields = {}, now = new Date()) =>
  givenTask(app.owner, { schedule: once(fromNow(3_600_000)), ...fields }, now);

function untilRun(id: string, expected: object) {
  return eventually(async () => {
    const run = await getRun(app.owner, { id });
    expect(run).toMatchObject(expected);
    return run;
  });
}

function untilRuns(task: { id: string }, expected: object[]) {
  return eventually(async () => {
    const runs = await runsOf(app.owner, task);
    expect(runs).toMatchObject(expected);
    return runs;
  });
}

async function transcript(id: string) {
  return (await listMessages(app.owner, { id, limit: 50 })).items.reverse().map(({ role, text }) => `${role}: ${text}`);
}

// A driver knows nothing of the database, so Inngest's is tried on only one.
const isSecondDatabase = inject("database") === "embedded" && inject("postgresUrl") !== "";

describe.each(Object.entries(drivers).filter(([name]) => name === "runner" || !isSecondDatabase))(
  "driven by %s",
  (_name, start) => {
    let driver: { stop(): Promise<void> };
    beforeAll(async () => {
      await db().enginePulse.deleteMany();
      driver = await start();
    });
    afterAll(() => driver.stop());

    it("takes a fire through a text, a script and a join", async () => {
      const first = await newTask({ type: "text", prompt: "20" });
      const follow = (tasks: { id: string }[], fields: object) =>
        newTask({
          schedule: { kind: "manual" },
          after: { taskIds: tasks.map(({ id }) => id), on: "success" },
          ...fields,
        });
      const second = await follow([first], { script: "return String(Number(run.input) + 1)" });
      const join = await follow([first, second], {
        script: "return JSON.parse(run.input).map((r) => r.result).join()",
      });
      const due = fromNow(500);
      await updateTask(app.owner, { id: first.id, schedule: once(due) });
      await untilRuns(join, [{ status: "succeeded", output: "20,21", scheduledFor: due.toISOString() }]);
    });

    it("backfills past fires in order, and retries the one that failed as of its due time", async () => {
      const script = `if (run.dueAt.includes("-02T")) throw new Error("Down"); return run.dueAt`;
      const task = await newTask({ schedule: cron("0 9 1,2,3 3 *"), script, onScriptError: "fail" });
      const { dueTimes } = await backfillTask(app.owner, {
        id: task.id,
        from: "2024-03-01T00:00:00Z",
        to: "2024-03-04T00:00:00Z",
      });
      const tries = () => db().run.findMany({ where: { taskId: task.id }, orderBy: { startedAt: "asc" } });
      await eventually(async () =>
        expect((await tries()).map(({ output, status }) => output ?? status)).toEqual([
          dueTimes[0],
          "failed",
          dueTimes[2],
        ]),
      );

      await updateTask(app.owner, { id: task.id, script: "return run.dueAt" });
      const retry = await retryRun(app.owner, (await tries())[1]);
      await untilRun(retry.id, { status: "succeeded", output: dueTimes[1] });
    });

    it("runs a burst of events in order, and gathers another into one run", async () => {
      const script = "state.seen = (state.seen ?? '') + run.input; return state.seen";
      const queued = await newTask({ schedule: { kind: "manual" }, script });
      const gathered = await newTask({
        schedule: { kind: "manual" },
        script,
        events: { gather: { windowSeconds: 1 } },
      });
      for (const task of [queued, gathered]) {
        const token = (await createTriggerUrl(app.owner, task)).url.split("/").at(-1);
        // Dated ahead, so that a slow machine still gets the whole burst into the window.
        const now = new Date();
        for (const body of ["@1", "@2", "@3"])
          await receiveEvent({ token, headers: {}, read: async () => Buffer.from(body) }, () =>
            task === gathered ? new Date(+now + 2000) : new Date(),
          );
      }
      await eventually(async () =>
        expect((await runsOf(app.owner, queued)).map(({ output }) => output).sort()).toEqual(["@1", "@1@2", "@1@2@3"]),
      );
      await untilRuns(gathered, [{ status: "succeeded", output: expect.stringMatching(/@1.*@2.*@3/s) }]);
    });

    it.skipIf(!programs.dovecot)(
      "runs a script for each new mail, with two servers watching and a restart",
      async () => {
        app.configure({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
        const dovecot = await startDovecot();
        onTestFinished(dovecot.stop);
        const box = dovecot.newMailbox();
        const mail = { connectionId: (await saveConnection(app.owner, box.connection)).id };
        const task = await newTask({
          schedule: { kind: "manual" },
          mail,
          script: "return JSON.parse(run.input).subject",
        });
        const subjects: string[] = [];
        for (const subject of ["One", "Two"]) {
          subjects.push(subject);
          await box.add({ subject });
          await db().mailWatch.updateMany({ data: { nextLookAt: new Date() } });
          const watchers = [startMailWatcher(), startMailWatcher()];
          await eventually(async () =>
            expect((await runsOf(app.owner, task)).map(({ output }) => output).sort()).toEqual(subjects),
          ).finally(() => Promise.all(watchers.map((watcher) => watcher.stop())));
        }
      },
    );

    it("notices that the clock has gone back, and gives back a fire that the later one called missed", async ({
      skip,
    }) => {
      skip(await hasOtherServers(), "Beside another server, it rightly waits 100 s before it believes its own clock");
      const task = await newTask({ type: "text" });
      const later = fromNow(8 * 3_600_000);
      await claimDue(later);
      expect(await getTask(app.owner, task)).toMatchObject({ status: "completed" });
      await recordTick(later);
      await newTask();

      await eventually(async () =>
        expect(await getTask(app.owner, task)).toMatchObject({ status: "active", nextRunAt: task.nextRunAt }),
      );
      expect(await (await handleHealth()).json()).toEqual({
        status: "ok",
        warning: expect.stringMatching(/clock went back/),
      });
    });

    it("runs a task's script, whose runs take turns at its state, and rescues the one that throws", async () => {
      app.model.script = () => "By hand";
      const script = `state.n = (state.n ?? 0) + 1; await ask("Go on"); if (state.n > 1) throw new Error("No"); return "First"`;
      const task = await newTask({ script, maxConcurrency: 2 });
      const started = await Promise.all([runTaskNow(app.owner, task), runTaskNow(app.owner, task)]);
      const runs = await Promise.all(started.map(({ id }) => untilRun(id, { status: "succeeded" })));
      expect(runs.map(({ madeBy, output }) => `${madeBy}: ${output}`).sort()).toEqual([
        "rescue: By hand",
        "script: First",
      ]);
    });

    it("fires a one-off, never early, and completes the task", async () => {
      const due = fromNow(1500);
      const task = await newTask({ schedule: once(due) });

      const [run] = await untilRuns(task, [
        {
          status: "succeeded",
          trigger: "scheduled",
          scheduledFor: due.toISOString(),
          output: "Answer to: Summarise yesterday",
        },
      ]);
      expect(Date.parse(run.startedAt)).toBeGreaterThanOrEqual(+due);
      expect(await transcript(run.conversationId)).toEqual([
        "user: Summarise yesterday",
        "assistant: Answer to: Summarise yesterday",
      ]);
      expect(await getTask(app.owner, task)).toMatchObject({ status: "completed", nextRunAt: null });
      expect(app.model.requests).toHaveLength(1);
    });

    it("fires an interval one interval after its creation, and keeps to its grid", async () => {
      const created = fromNow(-3_599_000);
      const task = await newTask(
        { type: "text", prompt: "Stretch", schedule: { kind: "interval", everySeconds: 3600 } },
        created,
      );

      await untilRuns(task, [
        { status: "succeeded", scheduledFor: new Date(+created + 3_600_000).toISOString(), output: "Stretch" },
      ]);
      expect((await getTask(app.owner, task)).nextRunAt).toBe(new Date(+created + 7_200_000).toISOString());
      expect(app.model.requests).toEqual([]);
    });

    it("fires every N days at its start", async () => {
      const start = new Date(Math.ceil(+fromNow(1000) / 1000) * 1000);
      const task = await newTask({
        schedule: { kind: "days", startAt: start.toISOString(), everyDays: 2, timezone: "Asia/Tokyo" },
      });

      await untilRuns(task, [{ status: "succeeded", scheduledFor: start.toISOString() }]);
      expect((await getTask(app.owner, task)).nextRunAt).toBe(new Date(+start + 2 * 86_400_000).toISOString());
    });

    it("runs only the latest of a cron's overdue fires", async () => {
      const latest = fromNow(-60_000);
      const schedule = cron(`${latest.getUTCMinutes()} ${latest.getUTCHours()} * * *`);
      const task = await newTask({ schedule }, fromNow(-2.5 * 86_400_000));

      await untilRuns(task, [{ status: "skipped_missed" }, { status: "skipped_missed" }, { status: "succeeded" }]);
      expect(app.model.requests).toHaveLength(1);
    });

    it("fires only the latest schedule, and never while paused or deleted", async () => {
      const soon = fromNow(4000);
      const [moved, paused, deleted] = await Promise.all([1, 2, 3].map(() => newTask({ schedule: once(soon) })));
      const later = new Date(+soon + 500);
      await updateTask(app.owner, { id: moved.id, schedule: once(later) });
      await pauseTask(app.owner, paused);
      await deleteTask(app.owner, deleted);

      await untilRuns(moved, [{ status: "succeeded", scheduledFor: later.toISOString() }]);
      expect(await db().run.count()).toBe(1);

      await resumeTask(app.owner, paused);
      await untilRuns(paused, [{ status: "succeeded", scheduledFor: soon.toISOString() }]);
    });

    it("gives each of a crowd one run", async () => {
      const created = new Date();
      const schedule = once(new Date(+created + 2000));
      for (let n = 0; n < 30; n += 1)
        await newTask({ schedule, prompt: `Job ${n}`, type: n % 2 ? "text" : "agent" }, created);

      await eventually(async () => expect(await db().run.count({ where: { status: "succeeded" } })).toBe(30));
      expect(await db().run.count()).toBe(30);
      expect(app.model.requests).toHaveLength(15);
    });

    it("holds a fire while a chat run has its conversation, and starts it as soon as that ends", async () => {
      const chat = latch();
      app.model.script = (request) =>
        request.prompt === "Hello" ? { text: "Hi there", holdUntil: chat.opened } : echo(request);
      const { id } = await createConversation(app.owner, {});
      await sendMessage(app.owner, { id, text: "Hello" });
      await eventually(async () => expect((await getActivity(app.owner, { id })).running?.draft).toBe("Hi there"));

      const task = await newTask({ schedule: once(fromNow(500)), target: { mode: "fixed", conversationId: id } });
      const [held] = await untilRuns(task, [{ status: "claimed", retryCount: 1, reasonCode: "busy" }]);
      // Far enough that only the freed conversation can explain a start.
      await db().run.update({ where: { id: held.id }, data: { nextRetryAt: fromNow(3_600_000) } });
      chat.open();

      await untilRun(held.id, { status: "succeeded", retryCount: 1, nextRetryAt: null, reason: null });
      expect(await transcript(id)).toEqual([
        "user: Hello",
        "assistant: Hi there",
        "user: Summarise yesterday",
        "assistant: Answer to: Summarise yesterday",
      ]);
    });

    it("skips a run that is still busy at its last retry", async () => {
      app.model.script = () => NEVER;
      const task = await newTask();
      await untilRun((await runTaskNow(app.owner, task)).id, { status: "running" });
      const second = await runTaskNow(app.owner, task);
      await untilRun(second.id, { retryCount: 1 });

      await db().run.update({ where: { id: second.id }, data: { retryCount: 3, nextRetryAt: fromNow(500) } });
      await untilRun(second.id, { status: "skipped_busy", reasonCode: "busySkipped" });
    });

    it("retries a passing model fault no sooner than Retry-After", async () => {
      app.model.script = ({ attempt }) => (attempt === 0 ? { status: 503, headers: { "retry-after": "2" } } : "Back");
      const run = await runTaskNow(app.owner, await newTask());

      await untilRun(run.id, { status: "succeeded", trigger: "manual", retryCount: 1, output: "Back" });
      const [first, second] = app.model.requests;
      expect(second.receivedAt - first.receivedAt).toBeGreaterThanOrEqual(2000);
    });

    it("takes a run through several steps", async () => {
      app.model.script = ({ attempt }) => (attempt < 2 ? { toolCalls: [{ name: "no_such_tool", input: {} }] } : "Done");
      const run = await runTaskNow(app.owner, await newTask());

      const { steps } = await untilRun(run.id, { status: "succeeded", output: "Done" });
      expect(steps.map((step) => step.kind)).toEqual(["model", "tool", "model", "tool", "model"]);
    });

    it("waits for an approval, and goes on once it is given", async () => {
      const task = await newTask();
      app.model.script = inTurn(call("pause_task", { id: task.id }), "Paused");
      const { id: runId } = await runTaskNow(app.owner, task);
      await untilRun(runId, { status: "waiting" });

      const [{ id }] = await listApprovals(app.owner, { runId });
      await decideApproval(app.owner, { id, decision: "once" });
      await untilRun(runId, { status: "succeeded" });
      expect((await getTask(app.owner, task)).status).toBe("paused");
    });

    it("times out a hung model, and later runs go on", async () => {
      app.model.script = () => NEVER;
      const task = await newTask({ timeoutSeconds: 1 });
      await untilRun((await runTaskNow(app.owner, task)).id, { status: "failed", reasonCode: "timedOut" });

      app.model.script = echo;
      await updateTask(app.owner, { id: task.id, timeoutSeconds: 600 });
      await untilRun((await runTaskNow(app.owner, task)).id, { status: "succeeded" });
    });

    it("aborts the call on Cancel, and starts the message queued behind it", async () => {
      app.model.script = (request) => (request.prompt === "First" ? NEVER : echo(request));
      const { id } = await createConversation(app.owner, {});
      const first = await sendMessage(app.owner, { id, text: "First" });
      const second = await sendMessage(app.owner, { id, text: "Second" });
      await eventually(() => expect(app.model.requests).toHaveLength(1));

      expect(await cancelRun(app.owner, { id: first.runId })).toMatchObject({ status: "cancelled" });
      await untilRun(second.runId, { status: "succeeded", output: "Answer to: Second" });
      await eventually(() => expect(app.model.requests[0].abandoned).toBe(true));
    });

    it("takes over a run whose worker stalled, and ignores what that worker says later", async () => {
      const stalled = latch();
      app.model.script = ({ attempt }) => (attempt === 0 ? stalled.opened.then(() => "Stale") : "Fresh");
      const { id } = await runTaskNow(app.owner, await newTask());
      await eventually(() => expect(app.model.requests).toHaveLength(1));

      await db().run.update({ where: { id }, data: { leaseToken: randomUUID(), availableAt: new Date() } });
      stalled.open();

      const run = await untilRun(id, { status: "succeeded", output: "Fresh" });
      expect(await transcript(run.conversationId)).toEqual(["user: Summarise yesterday", "assistant: Fresh"]);
    });

    it("sends each result, and retries a passing fault, while another channel hangs", async () => {
      const released = latch();
      const [hung, flaky] = [await startReceiver(() => released.opened), await startReceiver()];
      flaky.answer = () => (flaky.requests.length === 1 ? { status: 503 } : undefined);
      const channels = await Promise.all(
        [hung, flaky].map(({ url }) => createChannel(app.owner, { kind: "webhook", name: "Hook", url })),
      );
      const deliverTo = channels.map(({ id }) => ({ channelId: id }));

      const first = await runTaskNow(app.owner, await newTask({ deliverTo }));
      await untilRun(first.id, { deliveries: [{ status: "pending" }, { status: "sent", attempts: 2 }] });
      const second = await runTaskNow(app.owner, await newTask({ type: "text", prompt: "Stretch", deliverTo }));
      await untilRun(second.id, { deliveries: [{ status: "pending" }, { status: "sent" }] });
      expect(flaky.requests[1].receivedAt - flaky.requests[0].receivedAt).toBeGreaterThanOrEqual(2000);

      released.open();
      await untilRun(second.id, { deliveries: [{ status: "sent" }, { status: "sent" }] });
      expect(hung.requests.map(({ json }) => json.result)).toEqual(["Answer to: Summarise yesterday", "Stretch"]);
    });

    it("sends several tasks' results to one webhook at once", async () => {
      const released = latch();
      const hook = await startReceiver(() => released.opened);
      const { id: channelId } = await createChannel(app.owner, { kind: "webhook", name: "Slow", url: hook.url });
      const runs = [];
      for (let made = 0; made < 6; made += 1)
        runs.push(await runTaskNow(app.owner, await newTask({ type: "text", deliverTo: [{ channelId }] })));
      await eventually(() => expect(hook.requests.length).toBeGreaterThanOrEqual(3));
      released.open();
      for (const { id } of runs) await untilRun(id, { deliveries: [{ status: "sent", attempts: 1 }] });
    });

    it("acts on Cancel and Send now without waiting for the next retry", async () => {
      const hook = await startReceiver(() => ({ status: 503, headers: { "retry-after": "3600" } }));
      const { id: channelId } = await createChannel(app.owner, { kind: "webhook", name: "Busy", url: hook.url });
      const task = await newTask({ type: "text", deliverTo: [{ channelId }] });
      const first = await runTaskNow(app.owner, task);
      const stuck = await untilRun(first.id, { deliveries: [{ reason: expect.stringContaining("503") }] });
      await cancelDelivery(app.owner, stuck.deliveries[0]);

      hook.answer = () => undefined;
      const second = await runTaskNow(app.owner, task);
      const held = await untilRun(second.id, { deliveries: [{ status: "pending" }] });
      await sendDeliveryNow(app.owner, held.deliveries[0]);
      await untilRun(second.id, { deliveries: [{ status: "sent" }] });
      expect(hook.requests.map(({ json }) => json.run.id)).toEqual([first.id, second.id]);
    });

    it("reports that it is ticking", async () => {
      await eventually(async () => expect(await isTicking(new Date())).toBe(true));
      expect(await isTicking(fromNow(180_000))).toBe(false);
    });
  },
);
