import { defaultExclude, defineConfig } from "vitest/config";
import { programs, root } from "./tests/support/programs.ts";
import { SlowFirst } from "./tests/support/sequencer.ts";

// A test that wants a proxy starts its own.
const WITHOUT_PROXY = { HTTPS_PROXY: "", https_proxy: "", HTTP_PROXY: "", http_proxy: "" };

function project(name: string, include: string[], options = {}) {
  return {
    resolve: { alias: { "@/": `${root}/src/`, "@inngest-functions": `${root}/inngest/functions.ts` } },
    test: {
      name,
      include,
      // Limits for a test that has already failed. None of them checks speed.
      testTimeout: 120_000,
      hookTimeout: 150_000,
      // Far from UTC, so that anything that depends on the server's zone shows.
      env: { TZ: "America/Los_Angeles", ...WITHOUT_PROXY },
      ...options,
    },
  };
}

// Each needs a process that has loaded nothing yet: to replace a module, or to give Inngest's client its own server.
const ISOLATED = ["access/access", "plans/plan-parts", "drivers/inngest"].map(
  (name) => `tests/integration/${name}.test.ts`,
);

// Loading the app takes longer than most files' tests, so the files of these projects share their workers.
const sharingWorkers = { isolate: false, setupFiles: "tests/support/shared-worker.ts" };

const INTEGRATION = ["tests/integration/**/*.test.ts"];

// What leans on locks, migrations, backups or the database's own rules for text. The rest run on one database.
const ON_BOTH_DATABASES = ["tests/integration/{engine,drivers,ledger,reruns,database,search}/**/*.test.ts"];

const integration = (database: string, include: string[]) =>
  project(database, include, { ...sharingWorkers, exclude: [...defaultExclude, ...ISOLATED], provide: { database } });

const onQuickerDatabase = { provide: { database: programs.postgresFolder ? "postgres" : "embedded" } };

export default defineConfig({
  test: {
    globalSetup: "tests/support/global-setup.ts",
    // One more than CI's cores, since tests of real processes spend much of their time waiting.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    projects: [
      project("unit", ["tests/unit/**/*.test.ts"], sharingWorkers),
      ...(programs.postgresFolder
        ? [integration("postgres", INTEGRATION), integration("embedded", ON_BOTH_DATABASES)]
        : [integration("embedded", INTEGRATION)]),
      project("isolated", ISOLATED, onQuickerDatabase),
      project(
        "processes",
        [programs.postgresFolder ? "tests/e2e/{,postgres/}*.test.ts" : "tests/e2e/*.test.ts"],
        onQuickerDatabase,
      ),
      ...(programs.llamaServer
        ? [project("llama", ["tests/llama/*.test.ts"], { provide: { database: "embedded" } })]
        : []),
      ...(programs.chromium ? [project("browser", ["tests/e2e/browser/**/*.test.ts"], sharingWorkers)] : []),
    ],
  },
});
