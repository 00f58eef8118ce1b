import type { AgentView } from "@/features/agents/schema";
import type { Client } from "./client";
import { CliError } from "./errors";

export type Named = { id: string; name: string };

const fold = (name: string): string => name.normalize("NFKC").trim().toLowerCase();

/** Those that an id or a name stands for. Letter case counts only where it tells two apart. */
export function allNamed<Item extends Named>(items: Item[], typed: string): Item[] {
  const exact = items.filter(({ id, name }) => id === typed.toLowerCase() || name === typed);
  return exact.length > 0 ? exact : items.filter(({ name }) => fold(name) === fold(typed));
}

export function oneNamed<Item extends Named>(kind: string, items: Item[], typed: string): Item {
  const [found, ...others] = allNamed(items, typed);
  if (!found) throw new CliError(`No ${kind} that you can use is named "${typed}".`);
  if (others.length === 0) return found;
  const ids = [found, ...others].map(({ id }) => id).join(", ");
  throw new CliError(`More than one ${kind} is named "${typed}". Give an id in its place: ${ids}.`);
}

export async function findAgentId(client: Client, typed: string): Promise<string> {
  return typed === "default" ? typed : oneNamed("agent", await client.list<AgentView>("/agents"), typed).id;
}
