import type { Database, Transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import type { Plan } from "../plan";

export type PlanQuery = { conversationId: string; id?: string; runId?: string; belowVersion?: number; limit: number };

/** Where plans are kept. Writes come one at a time, across all servers, inside `tx`. */
export interface PlanStore {
  /** The plans that match every field given, highest version first. */
  find(tx: Database, query: PlanQuery): Promise<Plan[]>;
  /** Adds the plan, or replaces the one with its id. */
  save(tx: Transaction, plan: Plan): Promise<void>;
}

export const databaseStore: PlanStore = {
  async find(tx, { conversationId, id, runId, belowVersion, limit }) {
    const rows = await tx.plan.findMany({
      where: { conversationId, id: id === undefined ? id : asUuid(id), runId, version: { lt: belowVersion } },
      orderBy: { version: "desc" },
      take: limit,
    });
    return rows.map(({ content, ...columns }) => ({ ...(content as Plan), ...columns }));
  },

  async save(tx, { id, conversationId, version, runId, ...content }) {
    const row = { id, conversationId, version, runId, content };
    await tx.plan.upsert({ where: { id }, create: row, update: row });
  },
};
