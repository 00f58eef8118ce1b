"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button, type ButtonProps } from "@/components/ui/button";
import type { ProviderId, ProviderView } from "@/features/accounts/schema";
import { useSignIn } from "@/features/accounts/ui/use-credentials";

type ProviderButtonProps = ButtonProps & { provider: ProviderId; next: string };

export function ProviderButton({ provider, next, ...props }: ProviderButtonProps): ReactNode {
  const signIn = useSignIn();
  const leave = useMutation({
    meta: { refetch: false },
    mutationFn: () => signIn(provider, next),
    onSuccess: (outcome) => void (outcome !== "leaving" && toast.error(outcome.message)),
  });
  return <Button variant="outline" onClick={() => leave.isPending || leave.mutate()} {...props} />;
}

/** Goes above a password form. */
export function ProviderButtons({ providers, next }: { providers: ProviderView[]; next: string }): ReactNode {
  const t = useTranslations("accounts.auth");
  if (providers.length === 0) return null;
  return (
    <>
      <div className="flex flex-col gap-2">
        {providers.map(({ id, name }) => (
          <ProviderButton key={id} provider={id} next={next} size="lg">
            <span className="truncate">{t("continueWith", { provider: name })}</span>
          </ProviderButton>
        ))}
      </div>
      <p className="flex items-center gap-3 text-muted-foreground text-xs before:flex-1 before:border-border before:border-t after:flex-1 after:border-border after:border-t">
        {t("or")}
      </p>
    </>
  );
}
