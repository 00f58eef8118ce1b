// What every other script does first. Each stage runs only if its inputs have changed since it last finished.
import { generateDatabaseClient } from "./stages/database-client.mjs";
import { install } from "./stages/install.mjs";
import { buildServer } from "./stages/server.mjs";

await install();
await generateDatabaseClient();
await buildServer();
