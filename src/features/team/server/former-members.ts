import { hasLeft } from "@/access/audit";
import { db } from "@/server/database/client";

/** Someone who was once in a workspace may be told that it is there. To anyone else it is not found. */
export async function isFormerMember(userId: string, slug: string): Promise<boolean> {
  // A slug from a URL can hold a NUL, which PostgreSQL would refuse.
  return !slug.includes("\0") && hasLeft(db(), userId, { workspace: { slug } });
}
