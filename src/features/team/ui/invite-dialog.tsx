"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { UserPlusIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { SecretDialog } from "@/components/dialogs/secret-dialog";
import { Field } from "@/components/form/field";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { Dialog, DialogClose, DialogContent, DialogTitle } from "@/components/ui/dialog";
import { Input } from "@/components/ui/input";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import type { NewInvitation } from "@/features/team/schema";
import { RoleSelect } from "@/features/team/ui/role-select";
import { useProblem, useTRPC } from "@/lib/trpc";

const CHOICES = { days: [1, 7, 30], people: [1, 5, 10, 25, 100] };

export function InviteButton(): ReactNode {
  const t = useTranslations("team.invitations");
  const button = useRef<HTMLButtonElement>(null);
  const [step, setStep] = useState<"form" | { token: string } | null>(null);

  function close(): void {
    setStep(null);
    requestAnimationFrame(() => button.current?.focus());
  }

  return (
    <>
      <Button ref={button} onClick={() => setStep("form")}>
        <UserPlusIcon />
        {t("invite")}
      </Button>
      <Dialog open={step === "form"} onOpenChange={close}>
        <DialogContent aria-describedby={undefined}>
          <DialogTitle>{t("invite")}</DialogTitle>
          <InviteForm onCreated={(token) => setStep({ token })} />
        </DialogContent>
      </Dialog>
      {step && step !== "form" && (
        <SecretDialog
          title={t("invite")}
          description={t("shownOnce")}
          label={t("link")}
          secret={`${window.location.origin}/invite/${step.token}`}
          onClose={close}
        />
      )}
    </>
  );
}

function InviteForm({ onCreated }: { onCreated: (token: string) => void }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const [form, setForm] = useState<NewInvitation>({ role: "member", days: 7, uses: 1, note: "" });
  const change = (fields: Partial<NewInvitation>): void => setForm({ ...form, ...fields });
  const invite = useMutation(
    trpc.team.invite.mutationOptions({
      onSuccess({ token }) {
        onCreated(token);
        void queryClient.invalidateQueries(trpc.team.invitations.pathFilter());
      },
    }),
  );
  const problem = invite.error && problemOf(invite.error);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!invite.isPending) invite.mutate(form);
  }

  return (
    <form onSubmit={submit} className="space-y-4 overflow-y-auto p-5">
      <Field label={t("team.invitations.role")} hint={t(`team.roleHints.${form.role}`)}>
        {(control) => (
          <RoleSelect {...control} className="w-full" value={form.role} onChange={(role) => change({ role })} />
        )}
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <CountField
          label={t("team.invitations.expiry")}
          unit="days"
          value={form.days}
          onChange={(days) => change({ days })}
        />
        <CountField
          label={t("team.invitations.uses")}
          unit="people"
          value={form.uses}
          onChange={(uses) => change({ uses })}
        />
      </div>
      <Field
        label={t("team.invitations.note")}
        hint={t("team.invitations.noteHint")}
        error={problem?.field === "note" ? problem.message : undefined}
      >
        {(control) => (
          <Input
            {...control}
            autoComplete="off"
            value={form.note}
            onChange={({ target }) => change({ note: target.value })}
          />
        )}
      </Field>
      {problem && problem.field !== "note" && <Notice tone="error">{problem.message}</Notice>}
      <div className="flex justify-end gap-2 pt-1">
        <DialogClose asChild>
          <Button variant="outline">{t("common.cancel")}</Button>
        </DialogClose>
        <Button type="submit">{t("team.invitations.create")}</Button>
      </div>
    </form>
  );
}

type CountFieldProps = { label: string; unit: keyof typeof CHOICES; value: number; onChange: (value: number) => void };

function CountField({ label, unit, value, onChange }: CountFieldProps): ReactNode {
  const t = useTranslations("team.invitations");
  return (
    <Field label={label}>
      {(control) => (
        <Select value={String(value)} onValueChange={(count) => onChange(Number(count))}>
          <SelectTrigger {...control} className="w-full">
            <SelectValue />
          </SelectTrigger>
          <SelectContent>
            {CHOICES[unit].map((count) => (
              <SelectItem key={count} value={String(count)}>
                {t(unit, { count })}
              </SelectItem>
            ))}
          </SelectContent>
        </Select>
      )}
    </Field>
  );
}
