import type { TaskView } from "@/features/tasks/schema";
import type { Client } from "../client";
import type { Named } from "../lookup";
import { type Me, whoAmI } from "../whoami";

/** The tasks, oldest first, and all that a file can name. */
export type Workspace = { me: Me; tasks: TaskView[] } & Record<NamedKind, Named[]>;
export type NamedKind = "agent" | "model" | "channel" | "topic";

export async function readWorkspace(client: Client): Promise<Workspace> {
  const me = await whoAmI(client);
  const [tasks, agent, model, channel, topic] = await Promise.all([
    client.list<TaskView>("/tasks", { sort: "oldest" }),
    client.list<Named>("/agents"),
    client.get<{ items: Named[] }>("/models/names").then(({ items }) => items),
    client.list<Named>("/channels"),
    client.list<Named>("/topics"),
  ]);
  return { me, tasks, agent, model, channel, topic };
}
