import { writeFileSync } from "node:fs";
import { billOfMaterials } from "../bundled-packages/cyclonedx.mjs";
import { bundledFiles } from "../bundled-packages/files.mjs";
import { packagesIn } from "../bundled-packages/packages.mjs";
import { fromRoot } from "./project.mjs";
import { stage } from "./stage.mjs";

/** The bundled packages are `devDependencies`, so nothing else in an installed copy names them. */
export function listBundledPackages() {
  return stage({
    label: "Listing the bundled packages",
    inputs: [".next/stamp", "scripts/bundled-packages"],
    stamp: "dist/bundled.stamp",
    run() {
      const list = billOfMaterials(packagesIn(bundledFiles()));
      writeFileSync(fromRoot("dist/bundled.cdx.json"), `${JSON.stringify(list, null, 2)}\n`);
    },
  });
}
