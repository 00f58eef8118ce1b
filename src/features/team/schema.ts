import { z } from "zod";
import type { AuditAction, AuditDetails } from "@/access/audit";
import type { Role } from "@/access/roles";
import { memberSummarySchema } from "@/features/accounts/schema";
import { type IdAndName, idSchema, instant, lineSchema, named, pageSchema, textSchema } from "@/lib/schemas";
import { AUDIT_SUBJECTS, GRANTABLE_ROLES } from "./options";

export const workspaceNameSchema = z.object({ name: lineSchema });
export type WorkspaceName = z.infer<typeof workspaceNameSchema>;

export const listMembersSchema = pageSchema.extend({ search: textSchema.trim().optional() });
export type ListMembers = z.infer<typeof listMembersSchema>;

export const byUserSchema = z.object({ userId: idSchema });
export type ByUser = z.infer<typeof byUserSchema>;

export const changeRoleSchema = byUserSchema.extend({ role: z.enum(GRANTABLE_ROLES) });
export type ChangeRole = z.infer<typeof changeRoleSchema>;

export const memberViewSchema = named(
  "Member",
  memberSummarySchema.extend({ isDisabled: z.boolean().describe("By the admin of the instance."), joinedAt: instant }),
);
export type MemberView = z.infer<typeof memberViewSchema>;

export const newInvitationSchema = z.object({
  role: z.enum(GRANTABLE_ROLES),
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

export const listAuditSchema = pageSchema.extend({
  subject: z.enum(AUDIT_SUBJECTS).optional(),
  actorId: idSchema.optional(),
});
export type ListAudit = z.infer<typeof listAuditSchema>;

export type AuditEventView = {
  id: string;
  action: AuditAction;
  actor: IdAndName;
  subject: IdAndName;
  details: AuditDetails;
  createdAt: string;
};
