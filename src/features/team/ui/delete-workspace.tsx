"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { Field } from "@/components/form/field";
import { Form } from "@/components/form/form";
import { SettingsSection } from "@/components/settings/settings-section";
import {
  AlertDialog,
  AlertDialogCancel,
  AlertDialogContent,
  AlertDialogDescription,
  AlertDialogFooter,
  AlertDialogTitle,
} from "@/components/ui/alert-dialog";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { goHome } from "@/features/team/ui/go-home";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";
import { useProblem, useTRPC } from "@/lib/trpc";

export function DeleteWorkspace({ name }: { name: string }): ReactNode {
  const t = useTranslations("team.delete");
  const [confirming, setConfirming] = useState(false);
  return (
    <SettingsSection title={t("title")} description={t("description")}>
      <Button variant="outline" className="text-destructive" onClick={() => setConfirming(true)}>
        {t("action")}
      </Button>
      {confirming && <DeleteDialog name={name} onClose={() => setConfirming(false)} />}
    </SettingsSection>
  );
}

function DeleteDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const problemOf = useProblem();
  const returnFocus = useReturnFocus();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const remove = useMutation(
    trpc.team.deleteWorkspace.mutationOptions({ meta: { errorToast: false, refetch: false }, onSuccess: goHome }),
  );
  const working = remove.isPending || remove.isSuccess;

  function focusInput(event: Event): void {
    event.preventDefault();
    input.current?.focus();
  }

  return (
    <AlertDialog open onOpenChange={() => working || onClose()}>
      <AlertDialogContent onOpenAutoFocus={focusInput} onCloseAutoFocus={returnFocus}>
        <AlertDialogTitle>{t("team.delete.confirmTitle", { name })}</AlertDialogTitle>
        <AlertDialogDescription>{t("team.delete.confirm")}</AlertDialogDescription>
        <Form busy={working} onSubmit={() => remove.mutate({ name: typed })} className="mt-2">
          <Field label={t("team.delete.typeName")} error={remove.error ? problemOf(remove.error).message : undefined}>
            {(control) => (
              <Input
                {...control}
                ref={input}
                autoComplete="off"
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
              />
            )}
          </Field>
          <AlertDialogFooter className="mt-5">
            <AlertDialogCancel disabled={working}>{t("common.cancel")}</AlertDialogCancel>
            <Button type="submit" variant="destructive" aria-disabled={working} className="aria-disabled:opacity-50">
              {t(working ? "team.delete.working" : "team.delete.action")}
            </Button>
          </AlertDialogFooter>
        </Form>
      </AlertDialogContent>
    </AlertDialog>
  );
}
