import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { ModelGate } from "@/agent/model-gate";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function crowdAt(gate: ModelGate) {
  const inside: { lane: string; leave(): void }[] = [];
  return {
    inside,
    async arrive(lane: string, count: number) {
      for (let n = 0; n < count; n += 1)
        void gate.enter(lane, new AbortController().signal).then((leave) => inside.push({ lane, leave }));
      await vi.advanceTimersByTimeAsync(0);
    },
    async leaveFirst() {
      inside.shift().leave();
      await vi.advanceTimersByTimeAsync(0);
    },
  };
}

it("keeps a place for others during a crowd, and never passes its cap", async () => {
  const crowd = crowdAt(new ModelGate(4));
  await crowd.arrive("tasks", 50);
  await crowd.arrive("chat", 50);
  expect(crowd.inside.map(({ lane }) => lane)).toEqual(["tasks", "tasks", "tasks", "chat"]);
});

it("lets lanes take turns", async () => {
  const crowd = crowdAt(new ModelGate(1));
  await crowd.arrive("a", 5);
  await crowd.arrive("b", 2);
  const order = [];
  while (crowd.inside.length > 0) {
    order.push(crowd.inside[0].lane);
    await crowd.leaveFirst();
  }
  expect(order.join("")).toBe("aababaa");
});

it("holds everyone for the pause after a 429, then lets fewer through, and recovers when calm", async () => {
  const gate = new ModelGate(8);
  const crowd = crowdAt(gate);
  await crowd.arrive("a", 12);
  gate.slowDown(5000);
  while (crowd.inside.length > 0) await crowd.leaveFirst();
  await vi.advanceTimersByTimeAsync(4999);
  expect(crowd.inside).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(1);
  expect(crowd.inside).toHaveLength(3);

  while (crowd.inside.length > 0) await crowd.leaveFirst();
  await vi.advanceTimersByTimeAsync(61_000);
  await crowd.arrive("a", 12);
  expect(crowd.inside).toHaveLength(6);
});

it("slows only a little for one 429, and never lets a hung call shut out another lane", async () => {
  const gate = new ModelGate(100);
  const crowd = crowdAt(gate);
  gate.slowDown(0);
  await crowd.arrive("a", 5);
  expect(crowd.inside).toHaveLength(5);

  for (let n = 0; n < 10; n += 1) gate.slowDown(0);
  await crowd.arrive("b", 5);
  expect(crowd.inside).toHaveLength(6);
  await vi.advanceTimersByTimeAsync(4 * 60_000);
  expect(crowd.inside).toHaveLength(10);
});

it("gives no place to a caller that gave up", async () => {
  const gate = new ModelGate(1);
  const crowd = crowdAt(gate);
  await crowd.arrive("a", 1);
  const caller = new AbortController();
  const waiting = gate.enter("a", caller.signal);
  await crowd.arrive("a", 1);
  caller.abort();
  await expect(waiting).rejects.toThrow();
  await crowd.leaveFirst();
  expect(crowd.inside).toHaveLength(1);
});
