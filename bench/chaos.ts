// Kills, freezes and starves real servers while tasks fire, then checks that nothing was lost or repeated.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Command, Option } from "commander";
import { log } from "@/server/log";
import { startBalancer } from "../tests/support/balancer";
import { jumpingClock } from "../tests/support/chaos/clock";
import { fullDisk, hasPrivateMounts, mountSmallDisk, rerunWithPrivateMounts } from "../tests/support/chaos/disk";
import { kills } from "../tests/support/chaos/kills";
import { addUp, printReport, type Result } from "../tests/support/chaos/report";
import { type Chaos, runChaos } from "../tests/support/chaos/run";
import { startRealInngest } from "../tests/support/inngest-program";
import { freePort } from "../tests/support/net";
import { createDatabase, startPostgres } from "../tests/support/postgres";
import { programs } from "../tests/support/programs";

type Postgres = Awaited<ReturnType<typeof startPostgres>>;
type SetUp = Pick<Chaos, "settings" | "servers" | "settingsOf"> & {
  /** Faults besides killing and freezing a server, by name. */
  otherFaults?: Record<string, () => Promise<unknown>>;
  database?: Postgres;
};
type Options = Record<"seed" | "seeds" | "seconds" | "rate" | "killEvery" | "minSuccess", number> & {
  only?: string;
  faults: string;
};

const { only, faults, rate, seconds, ...options } = new Command("npm run chaos --")
  .option("--seed <number>", "decides the tasks and the faults", Number, 1)
  .option("--seeds <count>", "how many seeds to run, from that one on", Number, 1)
  .option("--seconds <number>", "how long the faults go on, for each seed", Number, 60)
  .option("--rate <number>", "fires a second", Number, 5)
  .option("--kill-every <seconds>", "the time between two kills", Number, 5)
  .option("--min-success <percent>", "of the fires that are not stopped on purpose", Number, 99)
  .addOption(new Option("--faults <kind>").choices(["kills", "clock", "disk"]).default("kills"))
  .addOption(new Option("--only <set-up>").choices(["postgres", "embedded", "inngest"]))
  .parse(process.argv.slice(3), { from: "user" })
  .opts<Options>();

log.level = "silent";
// Each seed of each set-up has its own.
let seed: number;
let scratch: string;
let clock: ReturnType<typeof jumpingClock> | undefined;
let results: Result[];

async function report(title: string, { otherFaults, database, settings, ...setUp }: SetUp): Promise<void> {
  console.log(`${title}: ${faults}, with seed ${seed}…`);
  const trouble =
    clock?.trouble ?? (faults === "disk" ? fullDisk(scratch, database) : kills(options.killEvery * 1000, otherFaults));
  const result = await runChaos({
    seed,
    seconds,
    firesPerSecond: rate,
    settings: { ...settings, ...clock?.env },
    trouble,
    ...setUp,
  });
  results.push(result);
  if (!printReport(result, options.minSuccess)) process.exitCode = 1;
}

async function withPostgres(work: (postgres: Postgres, storage: Chaos["settings"]) => Promise<void>): Promise<void> {
  if (!programs.postgresFolder) return console.log("Left out PostgreSQL: no initdb was found.");
  const postgres = await startPostgres(programs.postgresFolder, [], {
    parent: faults === "disk" ? scratch : undefined,
    env: clock?.env,
  });
  const storage = { CARILLON_DATA_DIR: scratch, DATABASE_URL: await createDatabase(postgres.url) };
  await work(postgres, storage).finally(postgres.stop);
}

const SET_UPS: Record<string, () => Promise<void>> = {
  postgres: () =>
    withPostgres((postgres, settings) =>
      report("Three servers on PostgreSQL", {
        settings,
        servers: 3,
        database: postgres,
        otherFaults: { "database crash": postgres.restart },
      }),
    ),
  embedded: () => report("One embedded server", { settings: { CARILLON_DATA_DIR: scratch }, servers: 1 }),
  async inngest() {
    const program = programs.inngest;
    if (!program) return console.log("Left out Inngest: no inngest program was found.");
    await withPostgres(async (postgres, storage) => {
      const inngest = await startRealInngest(program, scratch, postgres.url);
      // The balancer must find a restarted server where it was.
      const ports = [await freePort(), await freePort()];
      const balancer = await startBalancer(ports);
      await report("Two servers driven by Inngest", {
        settings: { ...storage, ...inngest.env, INNGEST_SERVE_ORIGIN: balancer.url },
        servers: ports.length,
        settingsOf: (place) => ({ PORT: String(ports[place]) }),
        otherFaults: {
          "database crash": postgres.restart,
          "Inngest killed": inngest.killAndRestart,
          "Inngest killed and wiped": inngest.killAndWipe,
          "Inngest's history all pruned": inngest.pruneAll,
        },
      }).finally(() => Promise.all([inngest.stop(), balancer.stop()]));
      console.log(`  The servers answered ${balancer.answered.join(" and ")} of Inngest's calls.`);
    });
  },
};

async function runSeeds(setUp: () => Promise<void>): Promise<void> {
  results = [];
  for (seed = options.seed; seed < options.seed + options.seeds; seed += 1) {
    scratch = mkdtempSync(path.join(tmpdir(), "carillon-chaos-"));
    const unmount = faults === "disk" ? mountSmallDisk(scratch) : undefined;
    clock = faults === "clock" ? jumpingClock(programs.faketimeLibrary, scratch) : undefined;
    await setUp().finally(() => {
      unmount?.();
      rmSync(scratch, { recursive: true, force: true });
    });
  }
  if (results.length < 2) return;
  console.log(`In all, over ${results.length} seeds:`);
  printReport(addUp(results), options.minSuccess);
}

if (faults === "clock" && !programs.faketimeLibrary) {
  console.log("Left out the clock's jumps: libfaketime was not found.");
} else if (faults === "disk" && !hasPrivateMounts()) {
  const code = rerunWithPrivateMounts();
  if (code === null) console.log("Left out the full disk: this user may not mount a tmpfs in a namespace of its own.");
  process.exitCode = code ?? 0;
} else {
  // Inngest has a clock and a store of its own, which these two faults don't reach.
  const names = only ? [only] : Object.keys(SET_UPS).filter((name) => faults === "kills" || name !== "inngest");
  for (const name of names) await runSeeds(SET_UPS[name]);
}
