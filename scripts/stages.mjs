// What `npm start` and `npm test` do first. Each stage runs only if its inputs changed since it last finished.
// This runs before anything is installed, so it imports packages only inside the stages that follow the install.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { patchJustBash } from "./just-bash-patches.mjs";

export const root = fileURLToPath(new URL("..", import.meta.url));
const fromRoot = (name) => path.join(root, name);

const PACKAGES = ["package-lock.json"];
const SOURCE = [...PACKAGES, "src", "inngest", "tsconfig.json"];

function fingerprint(inputs) {
  const hash = createHash("sha256");
  for (const input of inputs.map(fromRoot)) {
    const names = statSync(input).isDirectory() ? readdirSync(input, { recursive: true }).sort() : [""];
    for (const name of names) {
      const file = path.join(input, name);
      if (statSync(file).isFile()) hash.update(name).update(readFileSync(file));
    }
  }
  return hash.digest("hex");
}

async function stage({ label, inputs, stamp, run }) {
  const wanted = fingerprint(inputs);
  const stampFile = fromRoot(stamp);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === wanted) return;
  if (label) console.log(`${label}…`);
  await run();
  mkdirSync(path.dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, wanted);
}

/** Servers started together from one checkout take turns, so that only the first builds. */
async function inTurn(work) {
  const { waitForLock } = await import("fs-native-extensions");
  mkdirSync(fromRoot("dist"), { recursive: true });
  const lock = openSync(fromRoot("dist/build.lock"), "a");
  try {
    await waitForLock(lock);
    await work();
  } finally {
    closeSync(lock);
  }
}

async function command(what, program, args, options) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };
  const child = spawn(program, args, { cwd: root, env, stdio: ["ignore", "inherit", "inherit"], ...options });
  const stop = () => child.kill();
  process.on("exit", stop);
  const [code] = await once(child, "exit");
  process.off("exit", stop);
  if (code === 0) return;
  console.error(`${what} failed. The output above says why.`);
  process.exit(1);
}

/** Compares the lock file with npm's own record of what it last installed. */
function isInstalled() {
  const packagesIn = (file) => JSON.parse(readFileSync(fromRoot(file), "utf8")).packages;
  if (!existsSync(fromRoot("node_modules/.package-lock.json"))) return false;
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([folder, { version, optional }]) => folder === "" || optional || installed[folder]?.version === version,
  );
}

export async function install() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Carillon needs Node 20.19 or later, and this is ${process.versions.node}. Upgrade Node.`);
    process.exit(1);
  }
  if (isInstalled()) return;
  console.log("Installing packages…");
  await command("The install", "npm ci --include=dev --loglevel=error", [], { shell: true });
}

/** The only packages that an installed copy has. Everything else is in the bundles. */
const runtimePackages = Object.keys(JSON.parse(readFileSync(fromRoot("package.json"), "utf8")).dependencies);

export const serverBundle = {
  absWorkingDir: root,
  entryPoints: {
    cli: "src/cli/main.ts",
    serve: "src/cli/serve.ts",
    "embedded-worker": "src/server/database/embedded-worker.ts",
    "model-thread": "src/agent/thread/thread.ts",
    "reading-worker": "src/features/integrations/server/reading/worker.ts",
    "split-thread": "src/adapters/split-thread.ts",
    "shell-process": "src/features/sandbox/server/shell/process.ts",
    "shell-interpreter": "src/features/sandbox/server/shell/interpreter.ts",
    "sqlite3-worker": "node_modules/just-bash/dist/bundle/chunks/sqlite3-worker.js",
  },
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  // A command of the CLI then loads only the code that it uses.
  splitting: true,
  external: runtimePackages,
  plugins: [patchJustBash],
  // Bundled CommonJS packages still `require` Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
};

/** In a chunk of its own, a CommonJS package has only a default export. Tests of the source would not show that. */
function refuseLazyCommonJs(inputs) {
  for (const [file, { imports }] of Object.entries(inputs)) {
    const lazy = imports.find(({ kind, path }) => kind === "dynamic-import" && inputs[path]?.format === "cjs");
    if (lazy && file.startsWith("src/"))
      throw new Error(
        `${file} loads ${lazy.original} with import(). Move it to "dependencies", or import it statically.`,
      );
  }
}

export function buildServer() {
  return inTurn(async () => {
    await stage({
      label: "Generating the database client",
      inputs: [...PACKAGES, "prisma"],
      stamp: "src/generated/stamp",
      run: () =>
        command("prisma generate", process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints"]),
    });
    await stage({
      inputs: [
        ...SOURCE,
        "package.json",
        "scripts/stages.mjs",
        "scripts/just-bash-patches.mjs",
        "scripts/just-bash-fixes.mjs",
      ],
      stamp: "dist/stamp",
      async run() {
        // Chunks are named by their content, so a build would leave the old ones behind.
        for (const name of readdirSync(fromRoot("dist"))) if (name.endsWith(".mjs")) rmSync(fromRoot(`dist/${name}`));
        const { metafile } = await (await import("esbuild")).build({ ...serverBundle, metafile: true });
        refuseLazyCommonJs(metafile.inputs);
      },
    });
  });
}

/** Turbopack reaches an external package through a link such as `pg-587764f78a6c7a9c`, and `npm pack` drops links. */
function nameExternalsPlainly() {
  const linkFolder = fromRoot(".next/node_modules");
  const links = readdirSync(linkFolder).flatMap((name) =>
    name.startsWith("@") ? readdirSync(path.join(linkFolder, name)).map((inner) => `${name}/${inner}`) : name,
  );
  const renames = links.map((link) => [link, link.replace(/-[0-9a-f]{16}$/, "")]);
  for (const [, name] of renames) {
    if (!runtimePackages.includes(name)) throw new Error(`Next leaves ${name} external. Move it to "dependencies".`);
  }
  for (const name of readdirSync(fromRoot(".next/server"), { recursive: true })) {
    if (!name.endsWith(".js")) continue;
    const file = fromRoot(`.next/server/${name}`);
    const built = readFileSync(file, "utf8");
    const plain = renames.reduce((code, [link, name]) => code.replaceAll(link, name), built);
    if (plain !== built) writeFileSync(file, plain);
  }
  rmSync(linkFolder, { recursive: true });
}

export function buildWeb() {
  return inTurn(() =>
    stage({
      label: "Building the web app",
      inputs: [...SOURCE, "public", "next.config.mjs", "postcss.config.mjs", "scripts/stages.mjs"],
      stamp: ".next/stamp",
      async run() {
        await command("The build", process.execPath, ["node_modules/next/dist/bin/next", "build"]);
        nameExternalsPlainly();
      },
    }),
  );
}
