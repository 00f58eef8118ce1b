import { expect, it } from "vitest";
import { threadPool } from "@/server/thread-pool";

const FILE = "tests/unit/server/thread-pool.worker.mjs";

it("runs a waiting job once the jobs that held every thread are stopped", async () => {
  const run = threadPool(FILE, {});
  await Promise.all([run("warm"), run("warm")]);
  const stop = new AbortController();
  const stuck = Promise.allSettled([run("spin", stop.signal), run("spin", stop.signal)]);
  const waiting = run("done");
  stop.abort("cancelled");
  expect(await stuck).toMatchObject([{ reason: "cancelled" }, { reason: "cancelled" }]);
  expect(await waiting).toBe("done");
});

it("stops a job that runs past its time limit", async () => {
  await expect(threadPool(FILE, { timeoutMs: 20 })("spin")).rejects.toThrow(/aborted/);
});
