import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { currentClient } from "@/api/session";
import { authPath } from "@/features/accounts/rules";
import { offeredProviders } from "@/features/accounts/server/providers";
import { needsSetupLink } from "@/features/accounts/server/setup-link";
import { signUpState } from "@/features/accounts/server/sign-up";
import { AuthCard, linkTo } from "@/features/accounts/ui/auth-card";
import { SignUpForm } from "@/features/accounts/ui/auth-form";
import { ProviderButtons } from "@/features/accounts/ui/provider-buttons";
import { RefusalNotice } from "@/features/accounts/ui/refusal-notice";
import { requireSignedOut, type SignedOutProps } from "../signed-out";

export default async function SignUpPage(props: SignedOutProps): Promise<ReactNode> {
  const { next, refusal } = await requireSignedOut(props);
  const found = await signUpState();
  const state = found === "first" && needsSetupLink(await currentClient()) ? "needsLink" : found;
  const t = await getTranslations("accounts.auth.signUp");
  return (
    <AuthCard
      title={t(`${state}.title`)}
      description={t(`${state}.description`)}
      footer={found !== "first" && t.rich("footer", { link: linkTo(authPath("/sign-in", next)) })}
    >
      {(state === "first" || state === "open") && (
        <>
          <RefusalNotice refusal={refusal} />
          {/* A new account can reach only its own workspace, so `next` would lead nowhere. */}
          <ProviderButtons providers={offeredProviders()} next="/" />
          <SignUpForm />
        </>
      )}
    </AuthCard>
  );
}
