import type { Actor } from "@/access/actor";
import type { Agent } from "@/generated/prisma/client";
import { db } from "@/server/database/client";

/** QwenPaw's agent ids are names here. Takes an agent's id, or its name in any letter case that leaves no doubt. */
export async function findAgent({ workspaceId }: Actor, nameOrId: string): Promise<Agent | null> {
  const agents = await db().agent.findMany({ where: { workspaceId } });
  const typed = nameOrId.toLowerCase();
  const [alike, another] = agents.filter(({ id, name }) => id === typed || name.toLowerCase() === typed);
  return agents.find(({ name }) => name === nameOrId) ?? (another ? null : (alike ?? null));
}
