import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Secret } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { db, transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { parseHost } from "@/server/guarded-fetch-rules";
import { seal } from "@/server/sealing";
import type { SaveSecret, SecretView } from "../../schema";
import { found, required, saveNamed } from "../stored";

const select = { id: true, name: true, hosts: true };

export async function listSecrets(actor: Actor): Promise<SecretView[]> {
  authorize(actor, "agents:manage");
  return db().secret.findMany({ where: { workspaceId: actor.workspaceId }, select, orderBy: { name: "asc" } });
}

async function loadSecret(actor: Actor, id: string): Promise<Secret> {
  const secret = found(await db().secret.findFirst({ where: { id: asUuid(id), workspaceId: actor.workspaceId } }));
  authorize(actor, "agents:manage");
  return secret;
}

function cleanHosts(typed: string[]): string[] {
  const entries = typed.flatMap((text) => text.normalize("NFKC").split(/[\s,;、]+/)).filter(Boolean);
  const hosts = entries.map((entry) => {
    const parsed = parseHost(entry);
    if (parsed && /^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(parsed.host)) {
      return parsed.port ? `${parsed.host}:${parsed.port}` : parsed.host;
    }
    throw new AppError("invalid", "integrations.errors.host", { field: "hosts", values: { host: entry } });
  });
  if (hosts.length === 0) throw new AppError("invalid", "errors.input.required", { field: "hosts" });
  return [...new Set(hosts)];
}

export async function saveSecret(actor: Actor, { id, name, value, ...input }: SaveSecret): Promise<SecretView> {
  const old = id === undefined ? null : await loadSecret(actor, id);
  authorize(actor, "agents:manage");
  const { workspaceId } = actor;
  const hosts = cleanHosts(input.hosts);
  if (old && !value && hosts.some((host) => !old.hosts.includes(host))) {
    throw new AppError("invalid", "integrations.errors.valueAgain", { field: "value" });
  }
  const data = { name, hosts, sealedValue: required("value", value ? seal(value, workspaceId) : old?.sealedValue) };
  return saveNamed(async (tx) => {
    const secret = await (old
      ? tx.secret.update({ where: { id: old.id }, data, select })
      : tx.secret.create({ data: { ...data, workspaceId }, select }));
    await recordAudit(tx, actor, old ? "secret.edited" : "secret.created", [secret]);
    return secret;
  });
}

export async function deleteSecret(actor: Actor, { id }: ById): Promise<void> {
  const secret = await loadSecret(actor, id);
  await transaction(async (tx) => {
    const { count } = await tx.secret.deleteMany({ where: { id: secret.id } });
    if (count) await recordAudit(tx, actor, "secret.deleted", [secret]);
  });
}
