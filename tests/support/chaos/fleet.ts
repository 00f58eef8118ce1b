import { startServer, type TestServer } from "../server";
import { eventually } from "../wait";
import { pick } from "./dice";

type Env = Record<string, string>;

/** As an installed copy starts. `npm start` would first read all the source, to see whether it has changed. */
const START = { args: ["dist/cli.mjs", "serve"], asksHealth: false };
/** A server's first request costs it a second of CPU, which is wasted on one that is about to be killed. */
const SERVES_AFTER_MS = 10_000;

/** The servers, each at a place that outlasts its process. Its model key ends in that place. */
export function createFleet(count: number, envOf: (place: number) => Env) {
  const servers: TestServer[] = [];
  const places = Array.from({ length: count }, (_, place) => place);
  const away = new Map<number, Promise<void>>();
  const upSince: number[] = [];
  let failure: unknown;

  async function start(place: number) {
    const env = envOf(place);
    servers[place] = await startServer({ ...env, OPENAI_API_KEY: `${env.OPENAI_API_KEY}-${place}` }, START);
    upSince[place] = performance.now();
  }
  function takeAway(place: number, until: () => Promise<void>) {
    const back = until().catch((error) => {
      failure ??= error;
    });
    away.set(
      place,
      back.finally(() => away.delete(place)),
    );
  }
  /** The oldest first. */
  const placesUp = () => places.filter((place) => !away.has(place)).sort((a, b) => upSince[a] - upSince[b]);
  /** Or a kill would hide that a server had crashed by itself. */
  function assertAlive() {
    if (failure) throw failure;
    for (const place of placesUp()) servers[place].assertAlive();
  }
  async function allBack() {
    await Promise.all(away.values());
    assertAlive();
  }

  return {
    servers,
    placesUp,
    assertAlive,
    allBack,
    /** One that is up, if any is. */
    serving(roll: number) {
      const settled = placesUp().filter((place, n) => n === 0 || performance.now() - upSince[place] > SERVES_AFTER_MS);
      return servers[pick(settled, roll) ?? 0];
    },
    /** Waits until the loss of one would leave another, unless there is only one. */
    canLoseOne: () =>
      eventually(() => {
        if (placesUp().length < Math.min(2, count)) throw new Error("The servers did not come back.");
      }, 150_000),
    startAll() {
      for (const place of places) takeAway(place, () => start(place));
      return allBack();
    },
    /** This and `freeze` return at once. */
    restart: (place: number) => takeAway(place, () => servers[place].kill().then(() => start(place))),
    freeze: (place: number, until: Promise<unknown>) =>
      takeAway(place, async () => {
        process.kill(servers[place].pid, "SIGSTOP");
        await until;
        process.kill(servers[place].pid, "SIGCONT");
      }),
    async endAll(how: "stop" | "kill") {
      await Promise.all(away.values());
      await Promise.all(servers.map((server) => server[how]()));
    },
  };
}
export type Fleet = ReturnType<typeof createFleet>;
