"use client";

import { LoaderCircleIcon } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Modal } from "@/components/dialogs/modal";
import { CopyField } from "@/components/form/copy-field";
import { Button } from "@/components/ui/button";
import { DialogClose } from "@/components/ui/dialog";
import { CODE_MINUTES } from "@/features/bots/rules";

/** `shownAt` is by the browser's clock, which may differ from the server's. */
type LinkDialogProps = { code: string; shownAt: number; onRenew: () => void; onClose: () => void };

export function LinkDialog({ code, shownAt, onRenew, onClose }: LinkDialogProps): ReactNode {
  const t = useTranslations("bots.links");
  const age = Math.max(0, +useNow({ updateInterval: 1000 }) - shownAt);
  const minutesLeft = Math.ceil(CODE_MINUTES - age / 60_000);
  const hasExpired = minutesLeft <= 0;
  return (
    <Modal title={t("dialogTitle")} persistent onClose={onClose}>
      <div className="flex-1 space-y-3 p-5">
        <p>{t("instructions")}</p>
        <fieldset disabled={hasExpired} className="min-w-0">
          <CopyField large label={t("message")} value={`link ${code}`} />
        </fieldset>
        <p className="text-muted-foreground text-xs">{t("caution")}</p>
      </div>
      <footer className="flex items-center gap-2 border-t px-5 py-3">
        <p role="status" className="flex flex-1 items-center gap-2 text-muted-foreground">
          {!hasExpired && <LoaderCircleIcon aria-hidden className="size-3.5 shrink-0 motion-safe:animate-spin" />}
          {hasExpired ? t("expired") : t("waiting", { minutes: minutesLeft })}
        </p>
        <DialogClose asChild>
          <Button variant="outline">{t("close")}</Button>
        </DialogClose>
        {hasExpired && <Button onClick={onRenew}>{t("renew")}</Button>}
      </footer>
    </Modal>
  );
}
