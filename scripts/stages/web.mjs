import { runBin } from "./command.mjs";
import { stage } from "./stage.mjs";

export function buildWeb() {
  return stage({
    label: "Building the web app",
    // The server's stamp stands for the source and the packages, so that a start reads them once.
    inputs: ["dist/stamp", "public", "next.config.mjs", "postcss.config.mjs", "scripts/turbopack"],
    stamp: ".next/stamp",
    run: () => runBin("next", "build"),
  });
}
