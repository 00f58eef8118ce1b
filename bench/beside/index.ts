// A lone fire beside heavy work. Each activity is a line in this list.
import type { Finding } from "../report";
import type { Lab } from "../rig";
import * as database from "./database";
import * as mainThread from "./main-thread";
import { beside } from "./measure";

export const BESIDE: Record<string, (lab: Lab) => Promise<Finding[]>> = {
  "beside/search": beside(database.searching),
  "beside/conversation": beside(database.deleting),
  "beside/workspace": beside(database.deletingWorkspace),
  "beside/inbox": beside(database.markingRead),
  "beside/retention": beside(database.pruning),
  "beside/import": beside(database.importing),
  "beside/export": beside(database.exporting),
  "beside/backup": beside(database.backingUp),
  "beside/files": beside(database.writingFiles),
  "beside/answer": beside(mainThread.rendering),
  "beside/scripts": beside(mainThread.scripting),
  "beside/replies": beside(mainThread.fetching),
  "beside/schedules": beside(mainThread.scheduling),
};
