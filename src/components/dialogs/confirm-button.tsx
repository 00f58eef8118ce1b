"use client";

import { type ComponentProps, type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Button, type ButtonProps } from "@/components/ui/button";

type ConfirmButtonProps = ButtonProps & {
  dialog: Omit<ComponentProps<typeof ConfirmDialog>, "onConfirm" | "onClose">;
  onConfirm: () => void;
};

/** A button that asks before it acts. */
export function ConfirmButton({ dialog, onConfirm, ...button }: ConfirmButtonProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button variant="outline" {...button} onClick={() => setAsking(true)} />
      {isAsking && <ConfirmDialog {...dialog} onConfirm={onConfirm} onClose={() => setAsking(false)} />}
    </>
  );
}
