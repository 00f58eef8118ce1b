import fc from "fast-check";
import { expect, it } from "vitest";
import { type HealthEvent, trackIncidents } from "@/features/alerts/rules";

const event = fc.record({
  taskId: fc.constantFrom("a", "b"),
  lane: fc.constantFrom("one", "two"),
  isBad: fc.boolean(),
  endsSweep: fc.boolean(),
});

it("alerts at each change of health and at no other time, however the sweeps fall", () => {
  const property = fc.property(fc.array(event, { maxLength: 40 }), (history) => {
    const owner = { workspaceId: "workspace", ownerId: "owner", taskName: "Digest" };
    const told = [];
    let [incidents, unswept] = [[], [] as HealthEvent[]];
    for (const [index, { taskId, lane, isBad, endsSweep }] of history.entries()) {
      const problem = isBad ? ({ code: "alertNoChannel" } as const) : undefined;
      unswept.push({ ...owner, taskId, lane, kind: "delivery", runId: String(index), at: new Date(index), problem });
      if (!endsSweep && index < history.length - 1) continue;
      const { open, alerts } = trackIncidents(incidents, unswept);
      told.push(...alerts.map(({ runId, reason }) => [Number(runId), reason.code]));
      [incidents, unswept] = [open, []];
    }

    const changes = history.flatMap(({ taskId, lane, isBad }, index) => {
      const previous = history.slice(0, index).findLast((other) => other.taskId === taskId && other.lane === lane);
      return isBad === (previous?.isBad ?? false) ? [] : [[index, isBad ? "alertNoChannel" : "recovered"]];
    });
    expect(told).toEqual(changes);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
