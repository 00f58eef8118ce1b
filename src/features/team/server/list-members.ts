import { validate } from "uuid";
import type { Actor } from "@/access/actor";
import { Prisma } from "@/generated/prisma/client";
import type { Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { badCursor, toPage } from "@/server/database/queries";
import { hasWords } from "@/server/database/search";
import type { ListMembers, MemberView } from "../schema";

/** In order of name, whatever its case, which the database's own collation may not give. */
export async function listMembers(actor: Actor, { search, limit, cursor }: ListMembers): Promise<Page<MemberView>> {
  const members = await db().$queryRaw<(Omit<MemberView, "joinedAt"> & { joinedAt: Date })[]>`
    SELECT id AS "userId", name, email, role::text, disabled_at IS NOT NULL AS "isDisabled", members.created_at AS "joinedAt"
    FROM members JOIN users ON users.id = members.user_id
    WHERE workspace_id = ${actor.workspaceId}::uuid AND removed_at IS NULL
      AND ${hasWords(Prisma.sql`name || ' ' || email`, search)}
      ${cursor ? after(cursor) : Prisma.empty}
    ORDER BY lower(name), id LIMIT ${limit + 1}`;
  const views = members.map((member) => ({ ...member, joinedAt: member.joinedAt.toISOString() }));
  return toPage(views, limit, ({ userId, name }) => `${userId}_${Buffer.from(name).toString("base64url")}`);
}

function after(cursor: string): Prisma.Sql {
  const [, id, encodedName = ""] = /^([^_]+)_([\w-]*)$/.exec(cursor) ?? [];
  const name = Buffer.from(encodedName, "base64url").toString();
  if (!id || !validate(id) || name.includes("\0")) throw badCursor();
  return Prisma.sql`AND (lower(name), id) > (lower(${name}), ${id}::uuid)`;
}
