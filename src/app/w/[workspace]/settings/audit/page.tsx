export { AuditLog as default } from "@/features/team/ui/audit-log";
