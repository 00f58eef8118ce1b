import { type Actor, authorize } from "@/access/actor";
import { can } from "@/access/roles";
import type { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { found } from "../stored";
import type { ConnectionRow } from "./kind";

const SHARED = { sharing: { not: "personal" } } as const;

function usableBy(userId: string): Prisma.ConnectionWhereInput {
  return {
    OR: [
      { sharing: "workspace" },
      { sharing: "members", memberIds: { has: userId } },
      { sharing: "personal", ownerId: userId },
    ],
  };
}

/** Admins manage what is shared. Nobody sees another member's personal connection, and admins are no exception. */
export function managedBy(actor: Actor): Prisma.ConnectionWhereInput {
  return { OR: [{ sharing: "personal", ownerId: actor.userId }, ...(can(actor, "agents:manage") ? [SHARED] : [])] };
}

export function knownTo(actor: Actor): Prisma.ConnectionWhereInput {
  return { workspaceId: actor.workspaceId, OR: [usableBy(actor.userId), managedBy(actor)] };
}

export function authorizeFor(actor: Actor, { sharing }: Pick<ConnectionRow, "sharing">): void {
  authorize(actor, sharing === "personal" ? "connections:own" : "agents:manage");
}

/** One that the actor may change, test and delete. */
export async function loadConnection(actor: Actor, id: string, kind?: string): Promise<ConnectionRow> {
  const row = found(await db().connection.findFirst({ where: { id: asUuid(id), kind, ...knownTo(actor) } }));
  authorizeFor(actor, row);
  return row;
}
