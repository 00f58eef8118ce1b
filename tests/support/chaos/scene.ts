import type { Dice } from "./dice";
import type { Fleet } from "./fleet";
import type { Outside } from "./outside";

/** Tasks are due after `from` and up to `to`, by the servers' clock. */
export type Scene = { fleet: Fleet; outside: Outside; dice: Dice; from: number; to: number };

/** One family of faults. */
export type Trouble = {
  /** Tells `did` of each fault, and `broke` of each promise that it sees broken meanwhile. */
  cause(scene: Scene, tell: { did(fault: string): void; broke(promise: string): void }): Promise<void>;
  /** Given if it moves the servers' clock: how many seconds that covers, and the latest time that it has shown. */
  clock?: { seconds: number; latestTime(): number };
};
