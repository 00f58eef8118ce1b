"use client";

import { useMutation } from "@tanstack/react-query";
import { UserPlusIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { DialogActions } from "@/components/dialogs/dialog-actions";
import { Modal } from "@/components/dialogs/modal";
import { SecretDialog } from "@/components/dialogs/secret-dialog";
import { Field } from "@/components/form/field";
import { Form } from "@/components/form/form";
import { SelectField } from "@/components/form/option-select";
import { TextField } from "@/components/form/text-field";
import { useEditForm } from "@/components/form/use-edit-form";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { newInvitationSchema } from "@/features/team/schema";
import { RoleSelect } from "@/features/team/ui/role-select";
import { toFormValues, toInput } from "@/lib/form-values";
import { useTRPC } from "@/lib/trpc";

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
      {step === "form" && (
        <Modal title={t("invite")} onClose={close}>
          <InviteForm onCreated={(token) => setStep({ token })} />
        </Modal>
      )}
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
  const t = useTranslations("team");
  const trpc = useTRPC();
  const draft = useEditForm(toFormValues(newInvitationSchema, { role: "member" }));
  const { role } = draft.form;
  const invite = useMutation(
    trpc.team.invite.mutationOptions({
      onSuccess({ token }) {
        onCreated(token);
      },
      onError: draft.onError,
    }),
  );
  const counts = (unit: keyof typeof CHOICES): { id: string; name: string }[] =>
    CHOICES[unit].map((count) => ({ id: String(count), name: t(`invitations.${unit}`, { count }) }));

  return (
    <Form
      busy={invite.isPending}
      onSubmit={() => invite.mutate(toInput(newInvitationSchema, draft.form))}
      className="space-y-4 overflow-y-auto p-5"
    >
      <Field label={t("invitations.role")} hint={t(`roleHints.${role}`)}>
        {(control) => (
          <RoleSelect {...control} className="w-full" value={role} onChange={draft.field("role").onChange} />
        )}
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <SelectField {...draft.field("days")} label={t("invitations.expiry")} options={counts("days")} />
        <SelectField {...draft.field("uses")} label={t("invitations.uses")} options={counts("people")} />
      </div>
      <TextField {...draft.field("note")} label={t("invitations.note")} hint={t("invitations.noteHint")} />
      {draft.generalError && <Notice tone="error">{draft.generalError}</Notice>}
      <DialogActions submitLabel={t("invitations.create")} className="pt-1" />
    </Form>
  );
}
