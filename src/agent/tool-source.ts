import type { Actor } from "@/access/actor";
import type { Run } from "@/generated/prisma/client";
import type { PrivateData } from "@/lib/private-data";
import type { Tool } from "./tool";

/** The run that tools are wanted for. They act as its owner. */
export type ToolContext = {
  owner: Actor;
  runId: string;
  run: Pick<Run, "origin" | "rules" | "taskId">;
  agentId: string;
  privateData: PrivateData;
  conversation: { id: string; topicId: string | null };
  /** Whether the agent has this built-in toolset, or the MCP server with this id, switched on. */
  has(toolset: string): boolean;
};

/** `missing` names what should have offered tools and could not be loaded. */
export type LoadedTools = { tools: Tool[]; missing?: string[] };

/** Called before every step, so it must be cheap. */
export type ToolSource = (context: ToolContext) => Promise<LoadedTools>;
