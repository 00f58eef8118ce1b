import type { Actor } from "@/access/actor";
import { checkUrl } from "@/features/integrations/server/web/check-url";
import { AppError } from "@/lib/errors";
import type { PlainSettings } from "./apply-changes";

const LOOK_MS = 4000;

/**
 * Refuses a new watch for changes on a page that could never show one. A site that is slow or down just now is let
 * through, since each run looks again. It waits on the network, so it is never called in a transaction.
 */
export async function checkWatchable(
  { workspaceId }: Actor,
  { type, precheck }: PlainSettings,
  before?: PlainSettings,
): Promise<void> {
  if (!precheck || precheck.runWhen === "down" || type === "text") return;
  if (precheck.url === before?.precheck?.url && before.precheck.runWhen !== "down") return;
  const { lack } = await checkUrl(precheck.url, workspaceId, AbortSignal.timeout(LOOK_MS));
  if (lack) throw new AppError("invalid", "reasons.precheckUnwatchable", { field: "precheck.url", values: { lack } });
}
