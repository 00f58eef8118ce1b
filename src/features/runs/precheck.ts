import type { UrlCheck } from "@/features/integrations/server/web/check-url";
import type { Precheck } from "./run-rules";

/**
 * The model runs on `changed` and `down`. `unreadable` and `unwatchable` fail the run, since silence would claim that
 * nothing changed.
 */
type Finding = "changed" | "down" | "unchanged" | "up" | "unreadable" | "unwatchable";

/** `seen` is the fingerprint at the task's last successful run. */
export function judgePrecheck(runWhen: Precheck["runWhen"], look: UrlCheck, seen: string | null): Finding {
  if (look.state === "refused") return "unreadable";
  if (look.state === "down") return runWhen === "changed" ? "unreadable" : "down";
  if (runWhen === "down") return "up";
  if (look.lack) return "unwatchable";
  return look.fingerprint === seen ? "unchanged" : "changed";
}
