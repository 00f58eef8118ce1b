import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { signUpState } from "@/features/accounts/server/sign-up";
import { UserSettings } from "@/features/admin/ui/user-settings";

export default async function UsersPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  return <UserSettings isSignUpOpen={(await signUpState()) === "open"} />;
}
