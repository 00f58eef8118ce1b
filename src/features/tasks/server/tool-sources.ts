import type { ToolSource } from "@/agent/tool-source";
import { integrationTools } from "@/features/integrations/tools";
import { unattendedTools } from "@/features/runs/tools";
import { sandboxTools } from "@/features/sandbox/tools";

/** Where a run's tools come from. The task tools are passed in, since they call the services that read this list. */
export function toolSources<Tasks>(tasks: Tasks): Record<string, ToolSource | Tasks> {
  return { integrations: integrationTools, sandbox: sandboxTools, tasks, unattended: unattendedTools };
}
