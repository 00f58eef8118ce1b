import { log } from "@/server/log";
import { processWide } from "@/server/process-wide";
import { signals } from "@/server/signals";

// A function costs Inngest far more than a step costs the engine, so one function takes many steps of many runs.

const SHIFT_MS = 5000;

/** A run or a lane. `step` takes its lease for one step, and returns whether the next can follow at once. */
type Job = { id: string; group?: string | null; step(): Promise<boolean> };

/** The jobs that are ready. `mayBeMore` asks for another look at once. */
export type Found = { jobs: Job[]; mayBeMore?: boolean };

/** What this server itself is doing. It decides nothing for another: who takes a step is up to the lease. */
type Desk = { inHand: Map<string, Job>; shift?: Shift };
type Shift = { hasNews: boolean; interrupt(): void };

const here = processWide("shifts", () => ({ desks: new Map<string, Desk>(), areAllowed: true }));

/**
 * Works on whatever `look` finds, until nothing is left or a few seconds have passed. A step that takes longer ends
 * under its lease, and the one after it waits for the next shift. If this server has such a shift on, that one looks
 * again and this returns at once. So however many steps are slow, they hold one of Inngest's workers between them.
 */
export async function workShift(
  kind: string,
  look: () => Promise<Found>,
  mostInGroup = Number.POSITIVE_INFINITY,
): Promise<void> {
  if (!here.areAllowed) return;
  const desk: Desk = here.desks.get(kind) ?? { inHand: new Map() };
  here.desks.set(kind, desk);
  if (desk.shift) return wake(desk);

  const shift: Shift = { hasNews: true, interrupt() {} };
  const endsAt = performance.now() + SHIFT_MS;
  desk.shift = shift;
  const timeLeft = (): number => (here.areAllowed ? endsAt - performance.now() : 0);
  try {
    while (timeLeft() > 0 && (shift.hasNews || desk.inHand.size > 0)) {
      if (!shift.hasNews) {
        await interruptible(shift, timeLeft());
        continue;
      }
      shift.hasNews = false;
      const { jobs, mayBeMore } = await look();
      if (here.areAllowed) for (const job of withRoom(desk, jobs, mostInGroup)) void take(desk, job);
      if (mayBeMore) shift.hasNews = true;
    }
  } finally {
    desk.shift = undefined;
    dispatchSoon();
  }
}

function interruptible(shift: Shift, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    shift.interrupt = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}

function wake({ shift }: Desk): void {
  if (!shift) return;
  shift.hasNews = true;
  shift.interrupt();
}

function withRoom({ inHand }: Desk, jobs: Job[], mostInGroup: number): Job[] {
  const taken = new Map<Job["group"], number>();
  const takesPlace = ({ group }: Job): boolean => {
    const before = taken.get(group) ?? 0;
    taken.set(group, before + 1);
    return before < mostInGroup;
  };
  for (const job of inHand.values()) takesPlace(job);
  return jobs.filter((job) => !inHand.has(job.id) && takesPlace(job));
}

async function take(desk: Desk, job: Job): Promise<void> {
  desk.inHand.set(job.id, job);
  try {
    while ((await job.step()) && desk.shift && here.areAllowed);
    wake(desk);
    dispatchSoon();
  } catch (err) {
    log.error({ err, id: job.id }, "A step broke off. It will be taken again when its lease lapses");
  } finally {
    desk.inHand.delete(job.id);
  }
}

/** Has the watchdog send the events for whatever comes next. */
export function dispatchSoon(): void {
  signals.emit("work");
}

/** A server that is stopping must take no more steps, or it would take back those that it hands over. */
export function allowShifts(areAllowed: boolean): void {
  here.areAllowed = areAllowed;
  for (const desk of here.desks.values()) wake(desk);
}
