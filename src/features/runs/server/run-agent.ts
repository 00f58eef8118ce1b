import type { ToolContext } from "@/agent/tool-source";
import { type AgentModels, modelsOf } from "@/features/agents/server/agent-models";
import type { Agent, Run } from "@/generated/prisma/client";
import { rulesOf } from "../run-rules";

// An agent's models and tools, as a run's task has chosen among them.

export function modelsOfRun(run: Pick<Run, "rules">, agent: Agent): Promise<AgentModels> {
  return modelsOf(agent, rulesOf(run).modelId);
}

/** A task can only narrow what its agent has. */
export function toolsetsOfRun(run: Pick<Run, "rules">, agent: Agent): ToolContext["has"] {
  const { toolsets } = rulesOf(run);
  return (toolset) => !agent.disabledToolsets.includes(toolset) && (toolsets?.includes(toolset) ?? true);
}
