// Remakes the snapshot of the OpenAPI document. It takes a breaking change in only if given --breaking.
import { readFileSync, writeFileSync } from "node:fs";
import { openApiDocument } from "@/api/rest/openapi";
import { breakingChanges } from "../tests/support/breaking-changes";
import { runBin } from "./stages/command.mjs";

const SNAPSHOT = "docs/openapi.json";

const current = openApiDocument();
const breaks = process.argv.includes("--breaking")
  ? []
  : breakingChanges(JSON.parse(readFileSync(SNAPSHOT, "utf8")), current);

if (breaks.length > 0) {
  console.error(`These changes would break clients:\n${breaks.map((change) => `  ${change}`).join("\n")}`);
  console.error("If you mean them, run: npm run openapi -- --breaking");
  process.exitCode = 1;
} else {
  writeFileSync(SNAPSHOT, JSON.stringify(current));
  await runBin("@biomejs/biome", "format", "--write", SNAPSHOT);
  console.log(`Wrote ${SNAPSHOT}`);
}
