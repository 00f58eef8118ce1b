"use client";

import { getProviders, signIn } from "next-auth/react";
import { useTranslations } from "next-intl";
import { MIN_PASSWORD_LENGTH, refusalIn } from "@/features/accounts/rules";
import type { ProviderId, SignIn } from "@/features/accounts/schema";
import type { FieldSpec } from "@/features/accounts/ui/account-form";
import type { Problem } from "@/lib/trpc";

type Fields = { email: FieldSpec<"email">; password: FieldSpec<"password">; newPassword: FieldSpec<"password"> };

export function useCredentialFields(): Fields {
  const t = useTranslations("accounts.auth");
  const password = { name: "password", type: "password" } as const;
  return {
    // Not type="email": the browser would refuse full-width letters, which the server accepts.
    email: {
      name: "email",
      label: t("email"),
      inputMode: "email",
      autoComplete: "username",
      autoCapitalize: "none",
      spellCheck: false,
    },
    password: { ...password, label: t("password"), autoComplete: "current-password" },
    newPassword: {
      ...password,
      label: t("newPassword"),
      autoComplete: "new-password",
      hint: t("passwordHint", { length: MIN_PASSWORD_LENGTH }),
    },
  };
}

/** Signs in with a password, or leaves for a provider. Either way, a full load of `next` follows. */
export function useSignIn(): (method: SignIn | ProviderId, next: string) => Promise<Problem | "leaving"> {
  const t = useTranslations("accounts.auth.refusals");
  return async (method, next) => {
    // With no answer from the server, signIn would leave this page for an error page of its own.
    if (!(await getProviders())) return { message: t("other") };
    const options = { redirect: false, redirectTo: next } as const;
    const isProvider = typeof method === "string";
    const result = await (isProvider ? signIn(method, options) : signIn("credentials", { ...method, ...options }));
    if (!result?.ok || !result.url)
      return { message: t(refusalIn(isProvider ? result?.error : result?.code) ?? "other") };
    window.location.assign(isProvider ? result.url : next);
    return "leaving";
  };
}
