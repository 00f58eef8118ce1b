// Runs a TypeScript file such as a benchmark. It builds the web app first, unless given --no-web.
import "./prepare.mjs";
import path from "node:path";
import { serverOptions } from "./stages/server.mjs";
import { buildWeb } from "./stages/web.mjs";

if (!process.argv.includes("--no-web")) await buildWeb();
const { build } = await import("esbuild");
const { name } = path.parse(process.argv[2]);
await build({
  ...serverOptions(),
  plugins: [],
  packages: "external",
  entryPoints: { [name]: process.argv[2] },
  outdir: "dist/scripts",
});
await import(`../dist/scripts/${name}.mjs`);
