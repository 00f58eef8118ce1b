import { serviceUrl } from "@/features/integrations/server/urls";
import { omitUndefined, pick } from "@/lib/objects";
import type { TaskSettings } from "../schema";
import { SETTING_NAMES, type SettingsInput } from "../settings";

/** All but the schedule and the target, whose changes move the task's fires and runs. */
export type PlainSettings = Omit<TaskSettings, "schedule" | "target">;

export const PLAIN_NAMES = SETTING_NAMES.filter((name) => name !== "schedule" && name !== "target");

/** The settings as the changes would leave them, in the form in which they are stored. */
export function withChanges(
  before: Pick<SettingsInput, keyof PlainSettings>,
  changes: Partial<Pick<SettingsInput, keyof PlainSettings>>,
): PlainSettings {
  const { precheck, success, ...others } = pick({ ...before, ...omitUndefined(changes) }, PLAIN_NAMES);
  const tools = [...new Set(success?.tools)];
  const rule = { ...(tools.length > 0 && { tools }), ...(success?.sentence && { sentence: success.sentence }) };
  return {
    ...others,
    modelId: others.modelId?.toLowerCase() ?? null,
    toolsets: others.toolsets && [...new Set(others.toolsets.map((id) => id.toLowerCase()))].sort(),
    precheck: precheck && {
      url: serviceUrl("precheck.url", precheck.url).href,
      runWhen: precheck.runWhen ?? "changed",
    },
    success: Object.keys(rule).length > 0 ? rule : null,
  };
}
