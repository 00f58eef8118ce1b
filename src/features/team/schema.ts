import { z } from "zod";
import type { AuditAction, AuditDetails } from "@/access/audit";
import { ROLES, type Role } from "@/access/roles";
import type { Messages } from "@/i18n/messages";
import { idSchema, lineSchema, pageSchema, textSchema } from "@/lib/schemas";

export const workspaceNameSchema = z.object({ name: lineSchema });
export type WorkspaceName = z.infer<typeof workspaceNameSchema>;

/** Ownership moves only by a hand-over. */
export const grantableRoleSchema = z.enum(ROLES).exclude(["owner"]);
export type GrantableRole = z.infer<typeof grantableRoleSchema>;

export const listMembersSchema = pageSchema.extend({ search: textSchema.trim().optional() });
export type ListMembers = z.infer<typeof listMembersSchema>;

export const byUserSchema = z.object({ userId: idSchema });
export type ByUser = z.infer<typeof byUserSchema>;

export const changeRoleSchema = byUserSchema.extend({ role: grantableRoleSchema });
export type ChangeRole = z.infer<typeof changeRoleSchema>;

export type MemberView = {
  userId: string;
  name: string;
  email: string;
  role: Role;
  isDisabled: boolean;
  joinedAt: string;
};

export const newInvitationSchema = z.object({
  role: grantableRoleSchema,
  days: z.int().min(1).max(30).default(7),
  uses: z.int().min(1).max(100).default(1),
  note: textSchema.trim().optional(),
});
export type NewInvitation = z.infer<typeof newInvitationSchema>;

export type InvitationView = {
  id: string;
  role: Role;
  note: string | null;
  usesLeft: number;
  expiresAt: string;
  creatorName: string;
};

export type AuditSubject = keyof Messages["team"]["audit"]["actions"];
export const AUDIT_SUBJECTS = [
  "task",
  "topic",
  "member",
  "invitation",
  "key",
  "workspace",
  "agent",
  "model",
  "secret",
  "integration",
  "channel",
] as const satisfies AuditSubject[];

export const listAuditSchema = pageSchema.extend({
  subject: z.enum(AUDIT_SUBJECTS).optional(),
  actorId: idSchema.optional(),
});
export type ListAudit = z.infer<typeof listAuditSchema>;

export type AuditEventView = {
  id: string;
  action: AuditAction;
  actor: { id: string; name: string };
  subject: { id: string; name: string };
  details: AuditDetails;
  createdAt: string;
};
