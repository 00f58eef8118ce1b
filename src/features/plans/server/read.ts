import type { Actor } from "@/access/actor";
import { loadConversation } from "@/access/conversations";
import type { ById, Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { numericCursor, toPage } from "@/server/database/queries";
import { toPlanView } from "../changes";
import { isOpen } from "../plan";
import type { CurrentPlan, ListPlans, PlanView } from "../schema";
import { findPlan, holderOf, settingsFor } from "./load";
import { planStore } from "./parts";
import { mayCancelOthers } from "./permissions";
import { findOwedRequest } from "./requests";

export async function getPlan(actor: Actor, { id }: ById): Promise<CurrentPlan> {
  const conversation = await loadConversation(db(), actor, id);
  const [latest, { enabled }, owed, isAdmin] = await Promise.all([
    findPlan(db(), { conversationId: conversation.id }),
    settingsFor(db(), conversation),
    findOwedRequest(db(), conversation.id),
    mayCancelOthers(db(), actor, conversation),
  ]);
  return {
    plan: latest && isOpen(latest) ? toPlanView(latest) : null,
    finished: latest?.state === "done" ? toPlanView(latest) : null,
    requestedBy: owed?.askerId ?? null,
    isAdmin,
    enabled,
    run: await holderOf(db(), latest),
  };
}

export async function listEarlierPlans(actor: Actor, { id, limit, cursor }: ListPlans): Promise<Page<PlanView>> {
  const { id: conversationId } = await loadConversation(db(), actor, id);
  // One more shows whether there is a next page, and another makes up for the current plan.
  const query = { conversationId, belowVersion: numericCursor(cursor), limit: limit + 2 };
  const archived = (await planStore.find(db(), query)).filter((plan) => !isOpen(plan));
  return toPage(archived.map(toPlanView), limit, ({ version }) => String(version));
}
