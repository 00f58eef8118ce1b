import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { justBashFile, patchJustBash } from "../just-bash/plugin.mjs";
import { fail } from "./command.mjs";
import { dependencies, fromRoot, root } from "./project.mjs";
import { stage } from "./stage.mjs";

/** esbuild's record of what went into each bundle. */
export const METAFILE = "dist/metafile.json";

/** Only just-bash's `curl` and `js-exec` load the first two. The rest are optional native code for its `tar`, ws, Vega and linkedom. */
const LEFT_OUT = /^(run|guarded-fetch|node-liblzma|@mongodb-js\/zstd|bufferutil|utf-8-validate|canvas)$/;

// Left as imports, they would load whatever has that name near an installed copy.
const leaveOut = {
  name: "leave out",
  setup(build) {
    build.onResolve({ filter: LEFT_OUT }, ({ path }) => ({ path, namespace: "left-out" }));
    build.onLoad({ filter: /./, namespace: "left-out" }, ({ path }) => ({
      contents: `throw new Error("${path} is not part of Carillon");`,
    }));
  },
};

// pdf.js reads these from a folder, which an installed copy lacks. Each becomes a chunk that is loaded when needed.
const characterMaps = {
  name: "character maps",
  setup(build) {
    build.onResolve({ filter: /^pdf-character-maps$/ }, ({ path }) => ({ path, namespace: "generated" }));
    build.onLoad({ filter: /./, namespace: "generated" }, () => {
      const resolveDir = fileURLToPath(new URL("cmaps", import.meta.resolve("pdfjs-dist/package.json")));
      const names = readdirSync(resolveDir).filter((name) => name.endsWith(".bcmap"));
      const entries = names.map((name) => `["${name}", () => import("./${name}")]`);
      return { contents: `export default new Map([${entries}]);`, resolveDir };
    });
  },
};

// Prisma's query compiler is a module of 4.6 MB of base64, which Node would keep twice for good. Prisma only gives it
// to Buffer.from, and that asks an object for its value.
const queryCompiler = {
  name: "query compiler",
  setup(build) {
    build.onResolve({ filter: /^@prisma\/client\/.*\.wasm-base64\.mjs$/ }, ({ path }) => ({ path, namespace: "read" }));
    build.onLoad({ filter: /./, namespace: "read" }, ({ path }) => ({
      contents: `import { readFileSync } from "node:fs";
        export const wasm = { valueOf: () => readFileSync(new URL(import.meta.resolve("${path}")), "latin1").split('"')[1] };`,
    }));
  },
};

const beside = (entry, path) => ({ path: fileURLToPath(new URL(path, import.meta.resolve(entry))) });

const fonts = {
  name: "fonts",
  setup(build) {
    // Geist doesn't export its fonts' files.
    build.onResolve({ filter: /^geist\/.*\.ttf$/ }, ({ path }) => beside("geist/font", path.replace("geist", "..")));
    // fontkit and its tables of characters read files that lie beside them, except in their builds for browsers.
    build.onResolve({ filter: /^fontkit$/ }, () => beside("fontkit", "../browser/index.js"));
    build.onResolve({ filter: /^#binary-trie$/ }, ({ resolveDir }) => ({
      path: `${resolveDir}/binaryTrie.browser.js`,
    }));
  },
};

export const serverOptions = () => ({
  absWorkingDir: root,
  entryPoints: {
    cli: "src/cli/main.ts",
    serve: "src/cli/serve.ts",
    "embedded-worker": "src/server/database/embedded-worker.ts",
    "model-thread": "src/agent/thread/thread.ts",
    "reading-worker": "src/features/integrations/server/reading/worker.ts",
    "mail-thread": "src/features/integrations/kinds/mail/server/parsing/thread.ts",
    "calendar-thread": "src/features/integrations/kinds/calendar/server/worker.ts",
    "document-worker": "src/server/documents/worker.ts",
    "event-thread": "src/features/tasks/server/events/inspect.ts",
    "script-thread": "src/features/scripts/server/thread/worker.ts",
    "split-thread": "src/adapters/split-thread.ts",
    "dates-thread": "src/features/workdays/server/thread.ts",
    "skill-thread": "src/features/skills/server/thread.ts",
    "import-thread": "src/features/import/server/thread.ts",
    "shell-process": "src/features/sandbox/server/shell/process.ts",
    "shell-interpreter": "src/features/sandbox/server/shell/interpreter.ts",
    "sqlite3-worker": justBashFile("chunks/sqlite3-worker.js"),
  },
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  // A command of the CLI then loads only the code that it uses.
  splitting: true,
  external: dependencies,
  loader: { ".bcmap": "binary", ".wasm": "binary", ".ttf": "file" },
  plugins: [leaveOut, characterMaps, queryCompiler, fonts, patchJustBash],
  // Bundled CommonJS packages still `require` Node's own modules, and ask where they are.
  banner: { js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
  platform: "node",
  format: "esm",
  target: "node20.19",
  logLevel: "warning",
});

/** In a chunk of its own, a CommonJS package has only a default export. Tests of the source would not show that. */
function refuseLazyCommonJs(inputs) {
  for (const [file, { imports }] of Object.entries(inputs)) {
    const lazy = imports.find(({ kind, path }) => kind === "dynamic-import" && inputs[path]?.format === "cjs");
    if (lazy && file.startsWith("src/")) {
      fail(`${file} loads ${lazy.original} with import(). Move it to "dependencies", or import it statically.`);
    }
  }
}

export function buildServer() {
  return stage({
    inputs: [
      "package.json",
      "package-lock.json",
      "tsconfig.json",
      "src",
      "inngest",
      "scripts/stages/server.mjs",
      "scripts/just-bash",
    ],
    stamp: "dist/stamp",
    async run() {
      // Chunks are named by their content, so a build would leave the old ones behind.
      for (const name of readdirSync(fromRoot("dist"))) if (/\.(mjs|ttf)$/.test(name)) rmSync(fromRoot("dist", name));
      const { build } = await import("esbuild");
      const { metafile } = await build({ ...serverOptions(), metafile: true });
      refuseLazyCommonJs(metafile.inputs);
      writeFileSync(fromRoot(METAFILE), JSON.stringify(metafile));
    },
  });
}
