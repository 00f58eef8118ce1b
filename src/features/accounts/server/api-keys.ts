import { type Actor, findActor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { ApiKey } from "@/generated/prisma/client";
import type { Locale } from "@/i18n/locales";
import { AppError } from "@/lib/errors";
import type { ById, Page, PageRequest } from "@/lib/schemas";
import { db, transaction } from "@/server/database/client";
import { asUuid, newestFirst } from "@/server/database/queries";
import { checkName } from "@/server/limits";
import { spendRequest } from "@/server/rate-limit";
import { settings } from "@/server/settings";
import { hashToken, newToken } from "@/server/tokens";
import type { ApiKeyView } from "../schema";

const LAST_USE_PRECISION_MS = 60_000;

export async function authenticateKey(key: string, requested?: Locale, now = new Date()): Promise<Actor> {
  const hash = hashToken(key);
  const actor = await findActor({ apiKeys: { some: { hash } } }, requested);
  if (!actor) throw new AppError("unauthenticated", "errors.wrongKey");

  const limit = settings().CARILLON_MAX_REQUESTS_PER_MINUTE;
  const { allowed, waitSeconds } = await spendRequest(hash, limit);
  if (!allowed)
    throw new AppError("rate_limited", "errors.tooManyRequests", { values: { limit, seconds: waitSeconds } });

  await db().$executeRaw`
    UPDATE api_keys SET last_used_at = ${now}
    WHERE hash = ${hash} AND (last_used_at IS NULL OR last_used_at <= ${new Date(+now - LAST_USE_PRECISION_MS)})`;
  return actor;
}

export function storedForm(key: string): Pick<ApiKey, "hash" | "hint"> {
  return { hash: hashToken(key), hint: key.slice(-4) };
}

export async function listKeys({ workspaceId, userId }: Actor, input: PageRequest): Promise<Page<ApiKeyView>> {
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().apiKey.findMany({ ...page, where: { ...page.where, workspaceId, userId } }),
  );
  return { items: items.map(toKeyView), nextCursor };
}

/** Any role may have keys, since a key can do no more than its holder. */
export async function createKey(actor: Actor, { name }: { name: string }): Promise<ApiKeyView & { key: string }> {
  checkName("name", name);
  const { workspaceId, userId } = actor;
  // The prefix lets people and secret scanners tell what a stray key opens.
  const key = `carillon_${newToken()}`;
  return transaction(async (tx) => {
    const stored = await tx.apiKey.create({ data: { workspaceId, userId, name, ...storedForm(key) } });
    await recordAudit(tx, actor, "key.created", [stored]);
    return { ...toKeyView(stored), key };
  });
}

export async function revokeKey(actor: Actor, { id }: ById): Promise<void> {
  const where = { id: asUuid(id), workspaceId: actor.workspaceId, userId: actor.userId };
  await transaction(async (tx) => {
    const stored = await tx.apiKey.findFirst({ where });
    const { count } = await tx.apiKey.deleteMany({ where });
    if (!stored || count === 0) throw new AppError("not_found", "accounts.errors.keyNotFound");
    await recordAudit(tx, actor, "key.revoked", [stored]);
  });
}

function toKeyView({ id, name, hint, createdAt, lastUsedAt }: ApiKey): ApiKeyView {
  return { id, name, hint, createdAt: createdAt.toISOString(), lastUsedAt: lastUsedAt?.toISOString() ?? null };
}
