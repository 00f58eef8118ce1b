import { runBin } from "./command.mjs";
import { stage } from "./stage.mjs";

export function generateDatabaseClient() {
  return stage({
    label: "Generating the database client",
    inputs: ["package-lock.json", "prisma"],
    stamp: "src/generated/stamp",
    run: () => runBin("prisma", "generate", "--no-hints"),
  });
}
