import { z } from "zod";
import { byIdSchema, instant, pageSchema, textSchema } from "@/lib/schemas";

export const listUsersSchema = pageSchema.extend({
  cursor: textSchema.nullish(),
  search: textSchema.trim().optional(),
});
export type ListUsers = z.infer<typeof listUsersSchema>;

export const allowWorkspacesSchema = byIdSchema.extend({ allowed: z.boolean() });
export type AllowWorkspaces = z.infer<typeof allowWorkspacesSchema>;

export type UserView = {
  id: string;
  name: string;
  email: string;
  isInstanceAdmin: boolean;
  /** The admin's own choice, which counts only while sign-up is closed. */
  mayCreateWorkspaces: boolean;
  isDisabled: boolean;
  createdAt: string;
};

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
export type OwnedWorkspace = { id: string; name: string; successor: { userId: string; name: string } | null };

export const diagnosticsSchema = z.object({
  now: instant.describe("By the server's clock, which decides when tasks fire."),
  database: z.object({ kind: z.enum(["embedded", "postgres"]), version: z.string(), clockAheadMs: z.number() }),
  secret: z.object({
    matchesDatabase: z.boolean().describe("Whether this server's secret is the one that the database has on record."),
    unreadableKeys: z.number().describe("How many of this workspace's stored keys it doesn't open."),
  }),
  engine: z.object({
    driver: z.enum(["runner", "inngest"]),
    isTicking: z.boolean(),
    tickedAt: instant.nullable(),
    overdueSeconds: z.number().describe("How long the oldest fire that is due has waited to be claimed."),
  }),
  clock: z.object({
    behindSeconds: z
      .number()
      .describe("How far the server's clock is behind the engine's last tick, past two minutes."),
    steppedBack: z
      .object({ at: instant, seconds: z.number() })
      .nullable()
      .describe("When the clock was found to have gone back, if that was in the last day."),
  }),
});
export type Diagnostics = z.infer<typeof diagnosticsSchema>;
