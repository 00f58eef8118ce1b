import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { DialogClose } from "@/components/ui/dialog";
import { cn } from "@/lib/utils";

/** The buttons that end a small dialog's form. */
export function DialogActions({ submitLabel, className }: { submitLabel: string; className?: string }): ReactNode {
  const t = useTranslations("common");
  return (
    <div className={cn("flex justify-end gap-2", className)}>
      <DialogClose asChild>
        <Button variant="outline">{t("cancel")}</Button>
      </DialogClose>
      <Button type="submit">{submitLabel}</Button>
    </div>
  );
}
