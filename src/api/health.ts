import { setTimeout as sleep } from "node:timers/promises";
import { isOtherServerAhead } from "@/engine/upkeep/clock/watch";
import { isTicking, readClockState } from "@/engine/upkeep/last-tick";
import { isDiskFull } from "@/server/full-disk";

const PATIENCE_MS = 5000;
const NO_DATABASE: Health = { status: "down", message: "The database does not answer." };
const NO_ROOM: Health = { status: "down", message: "The database's disk is full." };

type Health = { status: "ok"; warning?: string } | { status: "down"; message: string };

async function check(now: Date): Promise<Health> {
  if (!(await isTicking(now))) return { status: "down", message: "The engine is not ticking." };
  const { behindSeconds, steppedBack } = await readClockState(now);
  if (behindSeconds > 0) {
    const message = `This server's clock is ${behindSeconds} s behind the engine's last tick.`;
    // A 503 from the sound server of two would leave only the other in service.
    return (await isOtherServerAhead(now)) ? { status: "ok", warning: message } : { status: "down", message };
  }
  if (!steppedBack) return { status: "ok" };
  const warning = `The clock went back by ${steppedBack.seconds} s at ${steppedBack.at}. Tasks follow it from there.`;
  return { status: "ok", warning };
}

export async function handleHealth(): Promise<Response> {
  const checked = check(new Date()).catch(() => NO_DATABASE);
  const health = isDiskFull()
    ? NO_ROOM
    : await Promise.race([checked, sleep(PATIENCE_MS, NO_DATABASE, { ref: false })]);
  return Response.json(health, { status: health.status === "ok" ? 200 : 503 });
}
