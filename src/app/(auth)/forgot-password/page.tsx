import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { authPath } from "@/features/accounts/rules";
import { canResetByMail } from "@/features/accounts/server/password-reset";
import { AuthCard, linkTo } from "@/features/accounts/ui/auth-card";
import { ForgotPasswordForm } from "@/features/accounts/ui/auth-form";
import { requireSignedOut, type SignedOutProps } from "../signed-out";

export default async function ForgotPasswordPage(props: SignedOutProps): Promise<ReactNode> {
  const { next } = await requireSignedOut(props);
  const t = await getTranslations("accounts.auth.forgot");
  const byMail = canResetByMail();
  return (
    <AuthCard
      title={t("title")}
      description={t(byMail ? "description" : "noMail")}
      footer={t.rich("footer", { link: linkTo(authPath("/sign-in", next)) })}
    >
      {byMail && <ForgotPasswordForm />}
    </AuthCard>
  );
}
