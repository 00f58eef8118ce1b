import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { examples } from "../help";
import { packageRoot } from "../package-root";

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("start the server")
    .option("--port <port>", "where to listen (default: PORT, or 3000)")
    .option("--host <address>", "where to listen (default: CARILLON_HOST, or 127.0.0.1)")
    .addHelpText(
      "after",
      examples(
        "carillon serve",
        "DATABASE_URL=postgres://localhost/carillon carillon serve --host 0.0.0.0 --port 8080",
      ),
    )
    .action(async ({ port, host }: { port?: string; host?: string }) => {
      Object.assign(
        process.env,
        { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
        port && { PORT: port },
        host && { CARILLON_HOST: host },
      );
      const { serve } = await import("../serve");
      await serve({ root: packageRoot, dev: false, buildWeb });
    });
}

/** An installed copy comes built. Only a checkout has the script. */
async function buildWeb(): Promise<void> {
  const script = path.join(packageRoot, "scripts/stages/web.mjs");
  if (existsSync(script)) await (await import(pathToFileURL(script).href)).buildWeb();
}
