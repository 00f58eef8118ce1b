import { mutation, query } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { rateRunSchema } from "./rating-schema";
import { previewRetentionSchema, setRetentionSchema } from "./retention-schema";
import { listRunsSchema, runFilterSchema, stepRefSchema } from "./schema";
import { countOutcomes } from "./server/outcomes";
import { listConversationRatings, listRunRatings, rateRun } from "./server/ratings";
import { getRetention, previewRetention, setRetention } from "./server/retention/settings";
import { cancelRun, getPass, getRun, listRuns } from "./server/runs";
import { getShares, getSharing, setSharing, shareRun, unshareRun } from "./server/share";
import { getStep } from "./server/steps";
import { setSharingSchema, shareRunSchema } from "./share-schema";

export const runsRouter = router({
  list: query(listRunsSchema, listRuns),
  outcomes: query(runFilterSchema, countOutcomes),
  get: query(byIdSchema, getRun),
  pass: query(byIdSchema, getPass),
  step: query(stepRefSchema, getStep),
  cancel: mutation(byIdSchema, cancelRun),
  share: mutation(shareRunSchema, shareRun),
  shares: query(byIdSchema, getShares),
  unshare: mutation(byIdSchema, unshareRun),
  sharing: query(getSharing),
  setSharing: mutation(setSharingSchema, setSharing),
  rate: mutation(rateRunSchema, rateRun),
  ratings: query(byIdSchema, listRunRatings),
  ratingsInConversation: query(byIdSchema, listConversationRatings),
  retention: query(getRetention),
  setRetention: mutation(setRetentionSchema, setRetention),
  previewRetention: query(previewRetentionSchema, previewRetention),
});
