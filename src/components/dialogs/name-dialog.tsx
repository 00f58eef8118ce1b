"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { DialogActions } from "@/components/dialogs/dialog-actions";
import { Modal } from "@/components/dialogs/modal";
import { Form } from "@/components/form/form";
import { TextField } from "@/components/form/text-field";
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
  const [name, setName] = useState(initial);
  const [state, setState] = useState<{ saving?: boolean; error?: string }>({});

  function submit(): void {
    setState({ saving: true });
    save(name).then(onClose, (error) => setState({ error: problemOf(error).message }));
  }

  return (
    <Modal title={title} className="sm:top-[20dvh] sm:max-w-md" onClose={onClose}>
      <Form busy={state.saving} onSubmit={submit} className="space-y-5 p-5">
        <TextField label={t("name")} hint={hint} error={state.error} value={name} onChange={setName} />
        <DialogActions submitLabel={submitLabel} />
      </Form>
    </Modal>
  );
}
