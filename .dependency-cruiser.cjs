// A feature may import only features of a lower rank.
const FEATURE_RANKS = [
  ["schedules", "agents", "sandbox", "integrations"],
  ["accounts", "channels", "approvals"],
  ["runs", "alerts"],
  ["plans", "inbox", "usage", "scripts", "skills"],
  ["tasks"],
  ["conversations", "calendar", "heartbeat", "workdays", "learning"],
  ["team", "bots", "import", "search", "home"],
  ["admin"],
];

// A layer may import only the layers listed for it.
const BASE = ["lib", "i18n"];
const SERVER = [...BASE, "server", "generated"];
const DOMAIN = [...SERVER, "access", "agent", "adapters", "ledger"];
const LAYERS = {
  lib: BASE,
  i18n: BASE,
  components: [...BASE, "access"],
  server: SERVER,
  access: SERVER,
  agent: [...BASE, "server"],
  adapters: [...BASE, "server"],
  ledger: [...SERVER, "access", "adapters"],
  features: [...DOMAIN, "components"],
  engine: [...DOMAIN, "features"],
  drivers: [...SERVER, "ledger", "engine"],
  api: [...SERVER, "access", "features", "engine", "drivers"],
  cli: [...SERVER, "access", "ledger", "features", "engine", "drivers"],
  app: [...BASE, "access", "api", "features", "components"],
};

const anyOf = (names) => `(${names.join("|")})`;
const AT_RUN_TIME = { dependencyTypesNot: ["type-only"] };
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-cycles", {}, { circular: true, viaOnly: AT_RUN_TIME }),
    forbid(
      "unknown-layer",
      { path: "^src/", pathNot: `^src/(proxy\\.ts|${anyOf([...Object.keys(LAYERS), "generated"])}/)` },
      {},
    ),
    forbid(
      "unranked-feature",
      { path: "^src/features/", pathNot: `^src/features/${anyOf(FEATURE_RANKS.flat())}/` },
      {},
    ),
    ...Object.entries(LAYERS).map(([layer, allowed]) =>
      forbid(
        `${layer}-imports-down`,
        { path: `^src/${layer}/` },
        { path: "^src/", pathNot: `^src/${anyOf([layer, ...allowed])}/`, ...AT_RUN_TIME },
      ),
    ),
    forbid("only-the-ledger-writes-runs", { pathNot: "^src/ledger/" }, { path: "^src/ledger/(tables|statements)" }),
    forbid(
      "inngest-only-drives",
      { path: "^inngest/" },
      { path: "^src/", pathNot: "^src/(engine/|drivers/dispatcher/|server/database/pool)" },
    ),
    ...FEATURE_RANKS.flatMap((features, rank) =>
      features.map((feature) =>
        forbid(
          `${feature}-imports-lower-ranks`,
          { path: `^src/features/${feature}/` },
          {
            path: "^src/features/",
            pathNot: `^src/features/${anyOf([feature, ...FEATURE_RANKS.slice(0, rank).flat()])}/`,
          },
        ),
      ),
    ),
    forbid(
      "the-step-loop-names-no-feature",
      { path: "^src/engine/step/", pathNot: "/extensions\\.ts$" },
      { path: "^src/features/" },
    ),
    forbid(
      "browser-code-imports-no-server-code",
      {
        path: ["^src/features/", "^src/components/", "^src/lib/"],
        pathNot: "/(server/|router\\.ts|tools\\.ts|extension\\.ts|extensions/)",
      },
      {
        path: "^src/(server|generated|access|agent|adapters|ledger)/|^src/.*/(server/|router\\.ts|extension\\.ts|extensions/)",
        pathNot: "^src/access/roles",
        ...AT_RUN_TIME,
      },
    ),
    forbid(
      "transports-never-touch-the-database",
      { path: ["/(router|tools)\\.ts$", "^src/(api|app|drivers/runner|adapters)/", "^inngest/"] },
      // The pool only says whose queries go first.
      { path: "^src/(server/database|generated)/", pathNot: "^src/server/database/pool" },
    ),
  ],
  options: {
    doNotFollow: { path: "^(?!src/|inngest/)|^src/generated" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
