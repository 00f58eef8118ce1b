import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { SearchProvider } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { db, transaction } from "@/server/database/client";
import { seal } from "@/server/sealing";
import { type SaveSearch, SEARCH_SERVICES, type SearchView, type TestResult } from "../../schema";
import { failedTest } from "../errors";
import { hiding } from "../secrets/scrub";
import { found, required } from "../stored";
import { serviceUrl } from "../urls";
import { searchKey, searchWeb } from "./web-search-tool";

function loadSearch(actor: Actor): Promise<SearchProvider | null> {
  authorize(actor, "agents:manage");
  return db().searchProvider.findUnique({ where: { workspaceId: actor.workspaceId } });
}

function subjectOf({ workspaceId, kind }: SearchProvider): { id: string; name: string } {
  return { id: workspaceId, name: SEARCH_SERVICES[kind].name };
}

export async function getSearch(actor: Actor): Promise<SearchView | null> {
  const provider = await loadSearch(actor);
  return provider && { kind: provider.kind, baseUrl: provider.baseUrl };
}

/** People paste the address of a search as readily as that of the service. */
function cleanBaseUrl(typed: string): string {
  const { origin, pathname } = serviceUrl("baseUrl", typed);
  return origin + pathname.replace(/(\/res\/v1(\/web)?)?(\/search)?\/?$/, "");
}

export async function saveSearch(actor: Actor, { kind, apiKey, ...input }: SaveSearch): Promise<SearchView> {
  const old = await loadSearch(actor);
  const { workspaceId } = actor;
  const baseUrl = input.baseUrl ? cleanBaseUrl(input.baseUrl) : null;
  required("baseUrl", baseUrl ?? SEARCH_SERVICES[kind].baseUrl);
  const kept = old?.kind === kind ? old.sealedApiKey : null;
  if (kept && !apiKey && old?.baseUrl !== baseUrl) {
    throw new AppError("invalid", "integrations.errors.keyAgain", { field: "apiKey" });
  }
  const sealedApiKey = kind === "searxng" ? null : required("apiKey", apiKey ? seal(apiKey, workspaceId) : kept);
  const data = { kind, baseUrl, sealedApiKey };
  await transaction(async (tx) => {
    const saved = await tx.searchProvider.upsert({
      where: { workspaceId },
      create: { ...data, workspaceId },
      update: data,
    });
    await recordAudit(tx, actor, old ? "integration.edited" : "integration.created", [subjectOf(saved)]);
  });
  return { kind, baseUrl };
}

export async function testSearch(actor: Actor): Promise<TestResult> {
  const provider = found(await loadSearch(actor));
  const hide = hiding([searchKey(provider)]);
  try {
    const count = (await searchWeb(provider, "carillon")).hits.length;
    const message = translate(actor.locale, "integrations.search.passed", { count });
    return { outcome: count > 0 ? "passed" : "warning", message };
  } catch (error) {
    return failedTest(error, actor.locale, hide);
  }
}

export async function deleteSearch(actor: Actor): Promise<void> {
  const provider = found(await loadSearch(actor));
  await transaction(async (tx) => {
    const { count } = await tx.searchProvider.deleteMany({ where: { workspaceId: provider.workspaceId } });
    if (count) await recordAudit(tx, actor, "integration.deleted", [subjectOf(provider)]);
  });
}
