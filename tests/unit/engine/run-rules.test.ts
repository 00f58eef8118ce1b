import fc from "fast-check";
import { expect, it } from "vitest";
import { generation } from "@/drivers/dispatcher/dispatch";
import { admit } from "@/engine/schedule/admit";
import { planFires } from "@/features/tasks/rules";

const START = Date.UTC(2027, 0, 4);
const options = { seed: 7, numRuns: 400 };

it("accounts for every fire exactly once, however the ticks fall", () => {
  const gaps = fc.array(fc.oneof(fc.nat(200_000), fc.nat(40_000_000)), { minLength: 1, maxLength: 8 });
  const property = fc.property(
    fc.integer({ min: 60, max: 900 }),
    fc.nat(600),
    gaps,
    fc.boolean(),
    (everySeconds, graceSeconds, waits, mayRun) => {
      const everyMs = everySeconds * 1000;
      const timing = {
        schedule: { kind: "interval", everySeconds },
        anchorAt: new Date(START),
        nextRunAt: new Date(START + everyMs),
        graceSeconds,
      };
      let now = START;
      let accounted = 0;
      for (const wait of waits) {
        now += wait;
        const { fire, missed, nextRunAt } = planFires(timing, { cause: "offline", mayRun }, new Date(now));
        for (const { at, reason } of [...missed, ...(fire ? [{ at: fire }] : [])]) {
          expect(+at).toBe(START + (accounted + 1) * everyMs);
          accounted += reason?.code === "missedMany" ? reason.values.count : 1;
        }
        expect(missed.length).toBeLessThanOrEqual(101);
        expect(accounted).toBe(Math.floor((now - START) / everyMs));

        const latest = START + accounted * everyMs;
        const shouldRun = mayRun && latest >= +timing.nextRunAt && now - latest < (graceSeconds + 1) * 1000;
        expect(fire && +fire).toBe(shouldRun ? latest : null);
        timing.nextRunAt = nextRunAt;
      }
    },
  );
  fc.assert(property, options);
});

it("never starts more than a conversation, task or workspace has room for, and leaves no free run waiting", () => {
  const room = fc.array(fc.nat(2), { minLength: 3, maxLength: 3 });
  const shapes = fc.array(
    fc.record({ task: fc.option(fc.nat(2)), conversation: fc.option(fc.nat(2)), retries: fc.nat(3) }),
    { maxLength: 14 },
  );
  const property = fc.property(shapes, room, room, fc.nat(4), (runs, taskRooms, conversationRooms, workspaceRoom) => {
    const queued = runs.map(({ task, conversation, retries }, index) => ({
      id: String(index),
      workspaceId: "workspace",
      taskId: task === null ? null : `task ${task}`,
      conversationId: conversation === null ? null : `conversation ${conversation}`,
      whenBusy: task === null ? "wait" : "replace",
      type: "agent",
      retryCount: retries,
      nextRetryAt: null,
      conversationBusy: conversationRooms[conversation] === 0,
      taskRoom: taskRooms[task] ?? null,
      workspaceRoom,
    }));
    const { start, delays, skips } = admit(queued, new Date(START));

    const fits = (runs) =>
      runs.filter((run) => run.taskId).length <= workspaceRoom &&
      runs.every((run) => {
        const sharing = (field: string) => runs.filter((other) => other[field] === run[field]).length;
        return (
          !run.conversationBusy &&
          (!run.conversationId || sharing("conversationId") === 1) &&
          (!run.taskId || sharing("taskId") <= run.taskRoom)
        );
      });
    expect(fits(start)).toBe(true);
    for (const left of queued.filter((run) => !start.includes(run))) expect(fits([...start, left])).toBe(false);
    for (const { id, status = "claimed" } of [...delays, ...skips]) {
      expect(queued[id].whenBusy).toBe("replace");
      expect(status).toBe(queued[id].retryCount === 3 ? "skipped_busy" : "claimed");
    }
  });
  fc.assert(property, options);
});

it("gives overdue work a new event id less and less often", () => {
  const seconds = Array.from({ length: 250 }, (_, second) => second - 5);
  expect(seconds.filter((second) => generation(second * 1000) !== generation(second * 1000 - 1000))).toEqual([
    2, 4, 8, 16, 32, 60, 120, 180, 240,
  ]);
});
