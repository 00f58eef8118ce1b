import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { resetAddress } from "@/features/accounts/server/password-reset";
import { AuthCard, linkTo } from "@/features/accounts/ui/auth-card";
import { ResetPasswordForm } from "@/features/accounts/ui/auth-form";

export default async function ResetPasswordPage({
  params,
}: {
  params: Promise<{ token: string }>;
}): Promise<ReactNode> {
  const [{ token }, t] = await Promise.all([params, getTranslations("accounts.auth.reset")]);
  const email = await resetAddress(token);
  if (!email) {
    const footer = t.rich("gone.footer", { link: linkTo("/forgot-password") });
    return <AuthCard title={t("gone.title")} description={t("gone.description")} footer={footer} />;
  }
  return (
    <AuthCard title={t("title")} description={t("description", { email })}>
      <ResetPasswordForm token={token} email={email} />
    </AuthCard>
  );
}
