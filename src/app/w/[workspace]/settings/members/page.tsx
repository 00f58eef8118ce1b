import type { ReactNode } from "react";
import { Invitations } from "@/features/team/ui/invitations";
import { MemberList } from "@/features/team/ui/member-list";
import { RoleTable } from "@/features/team/ui/role-table";

export default function MembersPage(): ReactNode {
  return (
    <>
      <MemberList />
      <Invitations />
      <RoleTable />
    </>
  );
}
