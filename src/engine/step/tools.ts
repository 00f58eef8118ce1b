import type { LoadedTools, ToolContext } from "@/agent/tool-source";
import { toolSources } from "@/features/tasks/server/tool-sources";
import { taskTools } from "@/features/tasks/tools";
import { log } from "@/server/log";

const SOURCES = toolSources(taskTools);

/** The one list of tools, the same for chat, Run now and fires. A source that fails is named, and the run goes on. */
export async function toolsFor(context: ToolContext): Promise<Required<LoadedTools>> {
  const loaded = await Promise.all(
    Object.entries(SOURCES).map(([name, source]) =>
      source(context).catch((err): LoadedTools => {
        log.error({ err, runId: context.runId, source: name }, "Could not load tools");
        return { tools: [], missing: [name] };
      }),
    ),
  );
  return { tools: loaded.flatMap(({ tools }) => tools), missing: loaded.flatMap(({ missing = [] }) => missing) };
}
