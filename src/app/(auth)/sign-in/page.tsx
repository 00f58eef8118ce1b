import { redirect } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { authPath, invitationIn } from "@/features/accounts/rules";
import { offeredProviders } from "@/features/accounts/server/providers";
import { isSetupToken } from "@/features/accounts/server/setup-link";
import { signUpState } from "@/features/accounts/server/sign-up";
import { AuthCard, linkTo } from "@/features/accounts/ui/auth-card";
import { SignInForm } from "@/features/accounts/ui/auth-form";
import { ProviderButtons } from "@/features/accounts/ui/provider-buttons";
import { RefusalNotice } from "@/features/accounts/ui/refusal-notice";
import { requireSignedOut, type SignedOutProps } from "../signed-out";

export default async function SignInPage(props: SignedOutProps): Promise<ReactNode> {
  const { next, refusal } = await requireSignedOut(props);
  const state = await signUpState();
  if (state === "first" && isSetupToken(invitationIn(next))) redirect(refusal ? `${next}?error=${refusal}` : next);
  if (state === "first") redirect(authPath("/sign-up", next, refusal));
  const t = await getTranslations("accounts.auth.signIn");
  const signUpPath = invitationIn(next) ? next : state === "open" && authPath("/sign-up", next);
  return (
    <AuthCard
      title={t("title")}
      description={t("description")}
      footer={
        <>
          <p>{t.rich("forgot", { link: linkTo(authPath("/forgot-password", next)) })}</p>
          {signUpPath && <p>{t.rich("footer", { link: linkTo(signUpPath) })}</p>}
        </>
      }
    >
      <RefusalNotice refusal={refusal} />
      <ProviderButtons providers={offeredProviders()} next={next} />
      <SignInForm next={next} />
    </AuthCard>
  );
}
