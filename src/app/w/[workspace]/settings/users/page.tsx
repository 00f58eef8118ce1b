import { notFound } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { PageTitle } from "@/components/page-title";
import { signUpState } from "@/features/accounts/server/sign-up";
import { UserSettings } from "@/features/admin/ui/user-settings";

export default async function UsersPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  const t = await getTranslations("shell.settings");
  return (
    <>
      <PageTitle title={t("users")} />
      <UserSettings isSignUpOpen={(await signUpState()) === "open"} />
    </>
  );
}
