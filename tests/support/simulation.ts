import { dueInstants, readyRuns } from "@/engine/schedule/agenda";
import { advanceRun } from "@/engine/step/advance";
import { keepUp } from "@/engine/upkeep/upkeep";
import { db } from "@/server/database/client";
import { tick } from "./app";
import { latch, type MockModel, type ModelReply, type ModelRequest } from "./mock-model";

type Run = Awaited<ReturnType<ReturnType<typeof db>["run"]["findUniqueOrThrow"]>>;

type Simulation = {
  model: MockModel;
  start: Date;
  end: Date;
  /** While the server is down, nothing happens. */
  outages: { from: number; to: number }[];
  /** The model's reply to a run's call at `now`, and how long it takes in simulated time. */
  answer(run: Run, request: ModelRequest, now: Date): { reply: ModelReply; takesMs?: number };
};

/** Drives the engine as a driver would, but leaps from each instant at which something is due to the next. */
export async function simulate({ model, start, end, outages, answer }: Simulation) {
  let now = start;
  const slowCalls = new Map<string, { until: number; finish: () => Promise<unknown> }>();

  /** Takes a run's steps until it ends, has to wait, or is in a slow call. */
  async function advance(id: string) {
    const stalled = latch();
    const run = await db().run.findUniqueOrThrow({ where: { id } });
    model.script = async (request) => {
      const { reply, takesMs } = answer(run, request, now);
      if (!takesMs) return reply;
      const answered = latch();
      async function finish() {
        answered.open();
        await step;
        // A run's timeout counts real time, of which this call took none.
        await db().run.update({ where: { id }, data: { activeMs: { increment: takesMs } } });
      }
      slowCalls.set(id, { until: +now + takesMs, finish });
      stalled.open();
      await answered.opened;
      return reply;
    };
    let step: Promise<boolean>;
    do step = advanceRun(id, () => now);
    while (await Promise.race([step, stalled.opened]));
  }

  const ready = async (until: Date) => (await readyRuns(now, until)).filter(({ id }) => !slowCalls.has(id));

  for (;;) {
    const next = Math.min(
      ...(await dueInstants(end, 1)).map(Number),
      ...(await ready(end)).map(({ availableAt }) => +availableAt),
      ...[...slowCalls.values()].map(({ until }) => until),
    );
    if (next > +end) return;
    now = new Date(Math.max(+now, outages.find(({ from, to }) => next >= from && next < to)?.to ?? next));
    for (const [id, call] of slowCalls) if (call.until <= +now && slowCalls.delete(id)) await call.finish();
    await tick(now);
    for (const { id } of await ready(now)) await advance(id);
    await keepUp(now);
  }
}
