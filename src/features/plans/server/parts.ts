import { agentHints, type PlanHints } from "../hints";
import { databaseStore, type PlanStore } from "./store";

// The one place that chooses how plans are stored and hinted. See docs/contributing/extending.md.

export const planStore: PlanStore = databaseStore;
export const planHints: PlanHints = agentHints;
