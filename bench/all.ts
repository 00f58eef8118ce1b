// Measures the production build, and prints each figure beside its peer and its target.

import { cpus } from "node:os";
import { agents, streams } from "./agents";
import { backfill } from "./backfill";
import { BESIDE } from "./beside";
import { chains } from "./chains";
import { crowd, embeddedCrowd, fairness } from "./crowd";
import { deliveries } from "./deliveries";
import { footprint } from "./footprint";
import { inngest } from "./inngest";
import { interfaces } from "./interfaces";
import { lateness } from "./lateness";
import { LIMITS } from "./limits";
import { lists } from "./lists";
import { type Finding, printFindings } from "./report";
import { type Lab, openLab } from "./rig";
import { scripts } from "./scripts";
import { search } from "./search";
import { soak } from "./soak";
import { TOKEN_JOBS } from "./tokens";
import { upgrade } from "./upgrade";
import { workspaces } from "./workspaces";

const PARTS: Record<string, (lab: Lab) => Promise<Finding[]>> = {
  lateness,
  ...BESIDE,
  crowd,
  embedded: embeddedCrowd,
  fairness,
  workspaces,
  deliveries,
  chains,
  backfill,
  agents,
  scripts,
  streams,
  inngest,
  lists,
  search,
  interfaces,
  footprint,
  ...TOKEN_JOBS,
  ...LIMITS,
  upgrade,
  soak,
};
const ONLY_BY_NAME = ["limits", "upgrade", "soak"];

const wanted = process.argv.slice(3).filter((name) => name !== "--no-web");
/** A group's name, such as `tokens`, stands for each of its parts. */
const isNamedBy = (part: string, name: string): boolean => part === name || part.startsWith(`${name}/`);
const unknown = wanted.find((name) => !Object.keys(PARTS).some((part) => isNamedBy(part, name)));
if (unknown) {
  console.error(`There is no part named ${unknown}. Choose from ${Object.keys(PARTS).join(", ")}.`);
  process.exit(1);
}

const lab = await openLab();
const findings: Finding[] = [];
try {
  for (const [name, measure] of Object.entries(PARTS)) {
    if (
      wanted.length > 0 ? !wanted.some((one) => isNamedBy(name, one)) : ONLY_BY_NAME.some((one) => isNamedBy(name, one))
    )
      continue;
    console.log(`Measuring ${name}…`);
    findings.push(...(await measure(lab)));
  }
} finally {
  await lab.close();
  console.log(`\n${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
  printFindings(findings);
}
