import { heartbeatStart } from "@/features/heartbeat/server/start";
import type { StartHook } from "@/ledger/begin";

export const START_HOOKS: StartHook[] = [heartbeatStart];
