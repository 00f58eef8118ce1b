"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { Field } from "@/components/form/field";
import { Button } from "@/components/ui/button";
import { Dialog, DialogClose, DialogContent, DialogTitle } from "@/components/ui/dialog";
import { Input } from "@/components/ui/input";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";
import { useProblem } from "@/lib/trpc";

type NameDialogProps = {
  title: string;
  hint?: string;
  initial?: string;
  submitLabel: string;
  /** The dialog closes once this succeeds, and otherwise shows why not. */
  save: (name: string) => Promise<unknown>;
  onClose: () => void;
};

/** Asks for one name. Open for as long as it is mounted. */
export function NameDialog({ title, hint, initial = "", submitLabel, save, onClose }: NameDialogProps): ReactNode {
  const t = useTranslations("common");
  const problemOf = useProblem();
  const returnFocus = useReturnFocus();
  const [name, setName] = useState(initial);
  const [state, setState] = useState<{ saving?: boolean; error?: string }>({});

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (state.saving) return;
    setState({ saving: true });
    save(name).then(onClose, (error) => setState({ error: problemOf(error).message }));
  }

  return (
    <Dialog open onOpenChange={onClose}>
      <DialogContent aria-describedby={undefined} className="sm:top-[20dvh] sm:max-w-md" onCloseAutoFocus={returnFocus}>
        <DialogTitle>{title}</DialogTitle>
        <form onSubmit={submit} className="space-y-5 p-5">
          <Field label={t("name")} hint={hint} error={state.error}>
            {(control) => (
              <Input {...control} autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
            )}
          </Field>
          <div className="flex justify-end gap-2">
            <DialogClose asChild>
              <Button variant="outline">{t("cancel")}</Button>
            </DialogClose>
            <Button type="submit">{submitLabel}</Button>
          </div>
        </form>
      </DialogContent>
    </Dialog>
  );
}
