import type { z } from "zod";
import { pageSchema, textSchema } from "@/lib/schemas";

export const USE_DAYS = 30;

export const listWorkspacesSchema = pageSchema.extend({ search: textSchema.trim().optional() });
export type ListWorkspaces = z.infer<typeof listWorkspacesSchema>;

export type WorkspaceUse = {
  id: string;
  name: string;
  ownerEmail: string;
  members: number;
  tasks: number;
  /** These three count only the instance's model, over the last `USE_DAYS` days. */
  calls: number;
  tokens: number;
  usd: number;
};

/** A workspace of someone whose account is to be deleted, and who gets it. With nobody else in it, it goes too. */
export type OwnedWorkspace = { id: string; name: string; heir: { userId: string; name: string } | null };
