"use client";

import type { ComponentProps, ReactNode } from "react";
import { Dialog, DialogContent, DialogTitle } from "@/components/ui/dialog";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";

type ModalProps = ComponentProps<typeof DialogContent> & {
  title: string;
  hideTitle?: boolean;
  /** A stray click outside doesn't close it. */
  persistent?: boolean;
  onClose: () => void;
  /** Runs once focus is back on the page, so that a dialog that it opens knows where to return it. */
  afterClose?: () => void;
};

/** A dialog that is open for as long as it is mounted. */
export function Modal({
  title,
  hideTitle,
  persistent,
  onClose,
  afterClose,
  children,
  ...content
}: ModalProps): ReactNode {
  const returnFocus = useReturnFocus();
  return (
    <Dialog open onOpenChange={() => onClose()}>
      <DialogContent
        aria-describedby={undefined}
        onInteractOutside={(event) => persistent && event.preventDefault()}
        onCloseAutoFocus={() => {
          returnFocus();
          afterClose?.();
        }}
        {...content}
      >
        <DialogTitle className={hideTitle ? "sr-only" : undefined}>{title}</DialogTitle>
        {children}
      </DialogContent>
    </Dialog>
  );
}
