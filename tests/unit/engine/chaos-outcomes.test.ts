import { expect, it, onTestFinished, vi } from "vitest";
import { countOutcomes } from "../../support/chaos/outcomes";
import { printReport } from "../../support/chaos/report";
import { pathOf } from "../../support/chaos/scripts";

const scheduledFor = new Date(0);
const ended = (taskName: string, status: string, code?: string) => ({
  taskId: taskName,
  taskName,
  scheduledFor,
  status,
  reason: { code },
});

it("excuses only the fires that chaos itself stopped, and fails when too few of the rest succeed", () => {
  const cause = {
    outside: { doomed: new Set([pathOf("a", scheduledFor)]) },
    pausedTaskIds: new Set(),
    hasClockMoved: false,
  };
  const runs = [
    ...Array(297).fill(ended("ok", "succeeded")),
    ...["a", "b"].map((name) => ended(name, "failed", "modelBadKey")),
    ended("a", "failed", "crashed"),
    ended("c", "skipped_missed", "missedOffline"),
  ];
  const outcomes = countOutcomes(runs, cause);
  expect(outcomes.stoppedOnPurpose).toEqual({ "failed modelBadKey": 1 });

  const log = vi.spyOn(console, "log").mockReturnValue();
  onTestFinished(() => log.mockRestore());
  const rest = { caused: {}, otherRuns: {}, madeBy: {}, deliveries: {}, calls: {}, cpuSeconds: { idle: 1 } };
  const passes = (due: number) =>
    printReport({ faults: [], counts: { ...rest, ...outcomes, fires: { text: due } } }, 99);
  expect([passes(301), passes(302)]).toEqual([true, false]);
});
