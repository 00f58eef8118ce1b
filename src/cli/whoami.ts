import type { describeCaller } from "@/features/accounts/server/describe-caller";
import type { Client } from "./client";
import { oneLine } from "./output";

export type Me = Awaited<ReturnType<typeof describeCaller>>;

export function whoAmI(client: Client): Promise<Me> {
  return client.get<Me>("/me");
}

export function describeMe({ user, workspace, role }: Me): string {
  return oneLine(`${user.email}, ${role} in ${workspace.name}`);
}
