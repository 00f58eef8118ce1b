import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { SqlConnection } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { ById } from "@/lib/schemas";
import { db, transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { checkName } from "@/server/limits";
import { seal, unseal } from "@/server/sealing";
import type { DatabaseView, SaveDatabase, TestResult } from "../../schema";
import { failedTest } from "../errors";
import { hiding } from "../secrets/scrub";
import { found, required, saveNamed, unsealOrNull } from "../stored";
import { readRows } from "./client";
import { parseDatabaseUrl } from "./url";

function toView({ id, name, description, sealedUrl, workspaceId }: SqlConnection): DatabaseView {
  const url = unsealOrNull(sealedUrl, workspaceId);
  const target = url ? parseDatabaseUrl(url) : null;
  return {
    id,
    name,
    description,
    address: target && `${target.user}@${target.host}:${target.port}/${target.database}`,
  };
}

export async function listDatabases(actor: Actor): Promise<DatabaseView[]> {
  authorize(actor, "agents:manage");
  const where = { workspaceId: actor.workspaceId };
  return (await db().sqlConnection.findMany({ where, orderBy: { name: "asc" } })).map(toView);
}

async function loadDatabase(actor: Actor, id: string): Promise<SqlConnection> {
  const where = { id: asUuid(id), workspaceId: actor.workspaceId };
  const connection = found(await db().sqlConnection.findFirst({ where }));
  authorize(actor, "agents:manage");
  return connection;
}

export async function saveDatabase(actor: Actor, input: SaveDatabase): Promise<DatabaseView> {
  const { id, name, description = "", url } = input;
  const old = id === undefined ? null : await loadDatabase(actor, id);
  authorize(actor, "agents:manage");
  checkName("name", name);
  if (url) parseDatabaseUrl(url);
  const { workspaceId } = actor;
  const data = { name, description, sealedUrl: required("url", url ? seal(url, workspaceId) : old?.sealedUrl) };
  return saveNamed(async (tx) => {
    const connection = await (old
      ? tx.sqlConnection.update({ where: { id: old.id }, data })
      : tx.sqlConnection.create({ data: { ...data, workspaceId } }));
    await recordAudit(tx, actor, old ? "integration.edited" : "integration.created", [connection]);
    return toView(connection);
  });
}

export async function testDatabase(actor: Actor, { id }: ById): Promise<TestResult> {
  const { sealedUrl, workspaceId } = await loadDatabase(actor, id);
  const target = parseDatabaseUrl(unseal(sealedUrl, workspaceId));
  try {
    const { rows } = await readRows(target, "SHOW is_superuser");
    return rows[0]?.[0] === "on"
      ? { outcome: "warning", message: translate(actor.locale, "integrations.databases.superuser") }
      : { outcome: "passed", message: translate(actor.locale, "integrations.databases.passed") };
  } catch (error) {
    return failedTest(error, actor.locale, hiding([target.password]));
  }
}

export async function deleteDatabase(actor: Actor, { id }: ById): Promise<void> {
  const connection = await loadDatabase(actor, id);
  await transaction(async (tx) => {
    const { count } = await tx.sqlConnection.deleteMany({ where: { id: connection.id } });
    if (count) await recordAudit(tx, actor, "integration.deleted", [connection]);
  });
}
