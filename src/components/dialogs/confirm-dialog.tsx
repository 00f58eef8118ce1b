"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  AlertDialog,
  AlertDialogAction,
  AlertDialogCancel,
  AlertDialogContent,
  AlertDialogDescription,
  AlertDialogFooter,
  AlertDialogTitle,
} from "@/components/ui/alert-dialog";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";

type ConfirmDialogProps = {
  title: string;
  description: string;
  confirmLabel: string;
  cancelLabel?: string;
  destructive?: boolean;
  /** Goes between the two buttons. */
  otherAction?: ReactNode;
  children?: ReactNode;
  onConfirm: () => void;
  onClose: () => void;
};

/** Open for as long as it is mounted. */
export function ConfirmDialog({
  title,
  description,
  confirmLabel,
  cancelLabel,
  destructive,
  otherAction,
  children,
  onConfirm,
  onClose,
}: ConfirmDialogProps): ReactNode {
  const t = useTranslations("common");
  const returnFocus = useReturnFocus();
  return (
    <AlertDialog open onOpenChange={onClose}>
      <AlertDialogContent onCloseAutoFocus={returnFocus}>
        <AlertDialogTitle>{title}</AlertDialogTitle>
        <AlertDialogDescription>{description}</AlertDialogDescription>
        {children}
        <AlertDialogFooter>
          <AlertDialogCancel>{cancelLabel ?? t("cancel")}</AlertDialogCancel>
          {otherAction}
          <AlertDialogAction variant={destructive ? "destructive" : "default"} onClick={onConfirm}>
            {confirmLabel}
          </AlertDialogAction>
        </AlertDialogFooter>
      </AlertDialogContent>
    </AlertDialog>
  );
}

/** Asks before a form's changes are dropped. */
export function DiscardDialog({ onDiscard, onClose }: { onDiscard: () => void; onClose: () => void }): ReactNode {
  const t = useTranslations("common.discard");
  const text = {
    title: t("title"),
    description: t("description"),
    confirmLabel: t("confirm"),
    cancelLabel: t("cancel"),
  };
  return <ConfirmDialog destructive {...text} onConfirm={onDiscard} onClose={onClose} />;
}
