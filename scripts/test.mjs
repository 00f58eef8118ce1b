import "./prepare.mjs";
import { runBin } from "./stages/command.mjs";
import { buildWeb } from "./stages/web.mjs";

// Many tests run the real server.
await buildWeb();
await runBin("vitest", "run", ...process.argv.slice(2));
