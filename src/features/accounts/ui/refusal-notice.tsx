import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Notice } from "@/components/notice";
import type { SignInRefusal } from "@/features/accounts/rules";

/** Why a trip to a provider came to nothing. */
export function RefusalNotice({ refusal }: { refusal: SignInRefusal | undefined }): ReactNode {
  const t = useTranslations("accounts.auth.refusals");
  return refusal && <Notice tone="error">{t(refusal)}</Notice>;
}
