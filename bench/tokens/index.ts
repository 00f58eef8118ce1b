// What jobs cost in tokens, on a scripted model. Each job is a file in this folder, and a line in this list.
import type { Finding } from "../report";
import type { Lab } from "../rig";
import { bareRun } from "./bare-run";
import { ninetyDays } from "./ninety-days";
import { reusedPrefix } from "./reused-prefix";
import { scriptSpeed } from "./script-speed";
import { databaseCheck, digest, salesReport } from "./team-jobs";

export const TOKEN_JOBS: Record<string, (lab: Lab) => Promise<Finding[]>> = {
  "tokens/bare": bareRun,
  "tokens/digest": digest,
  "tokens/sales": salesReport,
  "tokens/database": databaseCheck,
  "tokens/reuse": reusedPrefix,
  "tokens/script": scriptSpeed,
  "tokens/learning": ninetyDays,
};
