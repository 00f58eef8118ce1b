import type { StepContext } from "@/agent/extension";
import type { Tool, ToolDefinition } from "@/agent/tool";
import { withIndexTools } from "@/agent/tool-index";
import type { LoadedTools } from "@/agent/tool-source";
import { log } from "@/server/log";

export type Offer = Required<LoadedTools<Tool | ToolDefinition>>;

/** The one list of tools, the same for chat, Run now and fires. An extension that fails is named, and the run goes on. */
export async function toolsFor(context: StepContext): Promise<Offer> {
  const loaded = await Promise.all(
    context.extensions.map(({ name, tools }) =>
      tools?.(context).catch((err): Offer => {
        log.error({ err, runId: context.run.id, source: name }, "Could not load tools");
        return { tools: [], missing: [name] };
      }),
    ),
  );
  return {
    tools: withIndexTools(loaded.flatMap((some) => some?.tools ?? [])),
    missing: loaded.flatMap((some) => some?.missing ?? []),
  };
}
