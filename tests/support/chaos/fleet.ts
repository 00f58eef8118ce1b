import { startServer, type TestServer } from "../server";
import { eventually } from "../wait";
import { pick } from "./dice";

type Env = Record<string, string>;

/** As an installed copy starts. `npm start` would first read all the source, to see whether it has changed. */
const INSTALLED = ["dist/cli.mjs", "serve"];

/** The servers, each at a place that outlasts its process. Its model key ends in that place. */
export function createFleet(count: number, envOf: (place: number) => Env) {
  const servers: TestServer[] = [];
  const places = Array.from({ length: count }, (_, place) => place);
  const away = new Map<number, Promise<void>>();
  let failure: unknown;

  async function start(place: number) {
    const env = envOf(place);
    servers[place] = await startServer({ ...env, OPENAI_API_KEY: `${env.OPENAI_API_KEY}-${place}` }, INSTALLED);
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
  const placesUp = () => places.filter((place) => !away.has(place));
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
    serving: (roll: number) => servers[pick(placesUp(), roll) ?? 0],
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
