import { randomBytes } from "node:crypto";
import type { User, Workspace } from "@/generated/prisma/client";
import type { Transaction } from "@/server/database/client";
import { settings } from "@/server/settings";

export const DEFAULT_AGENT = "default";

/** A workspace can invite anyone, spend the instance's model and reach its allowed hosts, so it is as guarded as sign-up. */
export function mayCreateWorkspaces(user: Pick<User, "isInstanceAdmin" | "mayCreateWorkspaces">): boolean {
  return settings().CARILLON_OPEN_SIGN_UP || user.isInstanceAdmin || user.mayCreateWorkspaces;
}

export function createWorkspace(tx: Transaction, ownerId: string, name: string): Promise<Workspace> {
  return tx.workspace.create({
    data: {
      name,
      slug: slugFor(name),
      members: { create: { userId: ownerId, role: "owner" } },
      agents: { create: { name: DEFAULT_AGENT } },
    },
  });
}

/** The random part keeps slugs unique without telling anyone which names are taken. */
function slugFor(name: string): string {
  const words =
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return [...words.slice(0, 3).map((word) => word.slice(0, 16)), randomBytes(4).toString("hex")].join("-");
}
