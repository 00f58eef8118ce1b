import { z } from "zod";
import type { Reason } from "@/i18n/reasons";
import { flagSchema, idSchema, pageSchema } from "@/lib/schemas";

export const INBOX_KINDS = ["result", "alert", "approval"] as const;
type InboxKind = (typeof INBOX_KINDS)[number];

const scopeSchema = z.object({ kind: z.enum(INBOX_KINDS).optional(), taskId: idSchema.optional() });
export type InboxScope = z.infer<typeof scopeSchema>;

export const listInboxSchema = pageSchema.extend({ ...scopeSchema.shape, unread: flagSchema.optional() });
export type ListInbox = z.infer<typeof listInboxSchema>;

/** `upTo` is the newest item that the caller has seen, so that whatever came after it stays unread. */
export const readAllSchema = z.strictObject({ ...scopeSchema.shape, upTo: idSchema });
export type ReadAll = z.infer<typeof readAllSchema>;

export type InboxItemView = {
  id: string;
  kind: InboxKind;
  taskId: string | null;
  taskName: string | null;
  runId: string | null;
  /** The start of the run's result. Null once its conversation is deleted or out of the reader's reach. */
  preview: string | null;
  /** What an alert says, with its cause. */
  reason: string | null;
  /** The same without the cause. */
  headline: string | null;
  reasonCode: Reason["code"] | null;
  /** On an alert that asks for tasks to be taken over: whose they are. */
  taskOwnerId: string | null;
  /** On an alert about a heartbeat: its agent, on whose Heartbeat page it is changed. */
  heartbeatAgentId: string | null;
  /** On an approval: the tool, and whether it still wants an answer. The call itself is with the run. */
  approval: { tool: string; open: boolean } | null;
  readAt: string | null;
  createdAt: string;
};
