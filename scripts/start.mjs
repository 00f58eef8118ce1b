import "./prepare.mjs";
import { root } from "./stages/project.mjs";
import { buildWeb } from "./stages/web.mjs";

const dev = process.argv.includes("--dev");
process.env.NODE_ENV = dev ? "development" : "production";
process.env.NEXT_TELEMETRY_DISABLED = "1";

console.log("Starting Carillon…");
const { serve } = await import("../dist/serve.mjs");
await serve({ root, dev, buildWeb: dev ? async () => {} : buildWeb });
