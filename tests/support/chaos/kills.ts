// Kills and freezes servers, and breaks what they depend on.
import { setTimeout as sleep } from "node:timers/promises";
import { pick } from "./dice";
import type { Scene, Trouble } from "./scene";

export const LEASE_SECONDS = 3;
/** Long enough for its leases to lapse, and for another server to notice. */
const FREEZE_MS = LEASE_SECONDS * 1000 + 5000;
/** A round holds one of each fault but the kills. */
const ROUND_MS = 60_000;
const AIM_MS = { first: 8000, later: 2000 };
/** The oldest server is spared the others, or every request and most steps would meet code that is still cold. */
const KILLS_OF_OLDEST = 0.1;

/** A server that is up and has just asked the model, or after a while any that is up. */
async function aim(
  { fleet, outside }: Scene,
  kind: "agent" | "script",
  withinMs: number,
  roll: number,
  sparesOldest: boolean,
) {
  const signal = AbortSignal.timeout(withinMs);
  for (;;) {
    const place = await outside.nextAsker(kind, signal);
    const up = fleet.placesUp().slice(sparesOldest ? 1 : 0);
    if (up.includes(place))
      return { place, fault: kind === "agent" ? "kill in an agent's turn" : "kill between a script's calls" };
    if (place !== null) continue;
    const busy = up.find(outside.isCalledBy);
    return busy === undefined
      ? { place: pick(up, roll), fault: "kill at random" }
      : { place: busy, fault: "kill in another model call" };
  }
}

/** `others` are faults besides killing and freezing a server, by name. */
export function kills(apartMs: number, others: Record<string, () => Promise<unknown>> = {}): Trouble {
  async function cause(...[scene, { did }]: Parameters<Trouble["cause"]>) {
    const { fleet, dice, from, to } = scene;
    let [killed, killAt] = [0, from];

    async function kill() {
      await sleep(Math.max(0, Math.min(killAt, to) - Date.now()));
      await fleet.canLoseOne();
      // A script first, since a short run has few fires left by its second kill.
      const kind = killed % 3 === 0 ? "script" : "agent";
      const sparesOldest = killed > 0 && fleet.servers.length > 1 && dice("oldest", killed) >= KILLS_OF_OLDEST;
      const { place, fault } = await aim(
        scene,
        kind,
        killed === 0 ? AIM_MS.first : AIM_MS.later,
        dice("kill", killed),
        sparesOldest,
      );
      fleet.assertAlive();
      fleet.restart(place);
      did(fault);
      killed += 1;
      killAt += apartMs;
      if (fleet.servers.length > 1) return;
      // A lone server needs time to work between two kills.
      await fleet.allBack();
      killAt = Date.now() + apartMs;
    }

    async function causeOther(name: string, roll: number) {
      if (name === "freeze") {
        await fleet.canLoseOne();
        fleet.freeze(pick(fleet.placesUp(), dice(roll, "server")), sleep(FREEZE_MS));
      } else {
        // A server that starts without its database rightly gives up.
        await fleet.allBack();
        await others[name]();
      }
      did(name);
    }

    for (let round = 0; round === 0 || Date.now() < to; round += 1) {
      await kill();
      const moreKills = round === 0 ? 1 : Math.ceil(ROUND_MS / apartMs);
      const names = ["freeze", ...Object.keys(others), ...Array(moreKills).fill("kill")];
      const shuffled = names.map((name, n) => ({ name, roll: dice(round, n) })).sort((a, b) => a.roll - b.roll);
      for (const { name, roll } of shuffled) {
        if (round > 0 && Date.now() > to) break;
        await (name === "kill" ? kill() : causeOther(name, roll));
      }
    }
  }
  return { cause };
}
