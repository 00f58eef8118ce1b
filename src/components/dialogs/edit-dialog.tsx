"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { DiscardDialog } from "@/components/dialogs/confirm-dialog";
import { Modal } from "@/components/dialogs/modal";
import { DraftNotice } from "@/components/form/draft-notice";
import { Form } from "@/components/form/form";
import type { EditForm } from "@/components/form/use-edit-form";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { DialogClose } from "@/components/ui/dialog";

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
  const t = useTranslations("common");
  const [discarding, setDiscarding] = useState(false);
  const body = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (draft.problem) body.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [draft.problem]);

  return (
    <Modal title={title} className="sm:max-w-xl" onClose={() => (draft.dirty ? setDiscarding(true) : onClose())}>
      <Form
        noValidate
        busy={saving || !submitLabel}
        onSubmit={() => onSubmit()}
        className="flex min-h-0 flex-1 flex-col"
      >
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
              {t(submitLabel ? "cancel" : "close")}
            </Button>
          </DialogClose>
          {submitLabel && (
            <Button type="submit" aria-disabled={saving} className="aria-disabled:opacity-50">
              {submitLabel}
            </Button>
          )}
        </footer>
      </Form>
      {discarding && (
        <DiscardDialog
          onDiscard={() => {
            draft.reset?.();
            onClose();
          }}
          onClose={() => setDiscarding(false)}
        />
      )}
    </Modal>
  );
}
