"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, type SubmitEvent, useEffect, useRef, useState } from "react";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { DraftNotice } from "@/components/form/draft-notice";
import { useDraft } from "@/components/form/use-draft";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { Dialog, DialogClose, DialogContent, DialogTitle } from "@/components/ui/dialog";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";
import type { Problem } from "@/lib/trpc";

export type EditForm<Form> = {
  form: Form;
  /** The form as it opened. */
  initial: Form;
  dirty: boolean;
  /** It opened with changes that were left unsaved earlier. */
  isRestored: boolean;
  problem: Problem | null;
  /** A problem that is about none of the form's fields. */
  generalError?: string;
  errorOf: (field: keyof Form) => string | undefined;
  change: (changes: Partial<Form>) => void;
  /** Forgets the changes, as once they are saved. */
  reset: () => void;
  setProblem: (problem: Problem | null) => void;
};

/** With a `draftName` the changes are kept as a draft, so a form that holds a secret has none. */
export function useEditForm<Form extends object>(opening: Form, draftName?: string): EditForm<Form> {
  const [initial] = useState(opening);
  const kept = useDraft<Partial<Form>>(draftName ?? "");
  const passing = useState<Partial<Form> | null>(null);
  const [edits, setEdits] = draftName ? kept : passing;
  const form = { ...initial, ...edits };
  const dirty = JSON.stringify(form) !== JSON.stringify(initial);
  const [isRestored, setRestored] = useState(dirty);
  const [problem, setProblem] = useState<Problem | null>(null);
  return {
    form,
    initial,
    dirty,
    isRestored,
    problem,
    generalError: problem?.field && problem.field in form ? undefined : problem?.message,
    errorOf: (field) => (problem?.field === field ? problem.message : undefined),
    change(changes) {
      setEdits((current) => ({ ...current, ...changes }));
      setProblem(null);
    },
    reset() {
      setEdits(null);
      setRestored(false);
      setProblem(null);
    },
    setProblem,
  };
}

type EditDialogProps = {
  title: string;
  draft: Pick<EditForm<object>, "dirty" | "problem" | "generalError"> &
    Partial<Pick<EditForm<object>, "isRestored" | "reset">>;
  /** Left out, there is nothing to save. */
  submitLabel?: string;
  saving: boolean;
  /** Goes in the footer, before its buttons. */
  footer?: ReactNode;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
};

/** Open for as long as it is mounted. It asks before it drops changes. */
export function EditDialog({
  title,
  draft,
  submitLabel,
  saving,
  footer,
  onSubmit,
  onClose,
  children,
}: EditDialogProps): ReactNode {
  const t = useTranslations();
  const [discarding, setDiscarding] = useState(false);
  const returnFocus = useReturnFocus();
  const body = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (draft.problem) body.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [draft.problem]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (submitLabel && !saving) onSubmit();
  }

  return (
    <Dialog open onOpenChange={() => (draft.dirty ? setDiscarding(true) : onClose())}>
      <DialogContent aria-describedby={undefined} className="sm:max-w-xl" onCloseAutoFocus={returnFocus}>
        <DialogTitle>{title}</DialogTitle>
        <form noValidate onSubmit={submit} className="flex min-h-0 flex-1 flex-col">
          <div ref={body} className="relative grid flex-1 grid-cols-2 content-start gap-4 overflow-y-auto p-5">
            {draft.isRestored && <DraftNotice onDiscard={() => draft.reset?.()} className="col-span-2" />}
            {children}
          </div>
          <footer className="flex shrink-0 flex-wrap items-center gap-2 border-t px-5 py-3">
            {draft.generalError && (
              <Notice tone="error" className="mb-1 w-full">
                {draft.generalError}
              </Notice>
            )}
            {footer}
            <DialogClose asChild>
              <Button variant="outline" className="ml-auto">
                {t(submitLabel ? "common.cancel" : "common.close")}
              </Button>
            </DialogClose>
            {submitLabel && (
              <Button type="submit" aria-disabled={saving} className="aria-disabled:opacity-50">
                {submitLabel}
              </Button>
            )}
          </footer>
        </form>
        {discarding && (
          <ConfirmDialog
            destructive
            title={t("common.discard.title")}
            description={t("common.discard.description")}
            confirmLabel={t("common.discard.confirm")}
            cancelLabel={t("common.discard.cancel")}
            onConfirm={() => {
              draft.reset?.();
              onClose();
            }}
            onClose={() => setDiscarding(false)}
          />
        )}
      </DialogContent>
    </Dialog>
  );
}
