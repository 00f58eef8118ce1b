"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EditDialog, type EditForm } from "@/components/dialogs/edit-dialog";
import { Field } from "@/components/form/field";
import { Input } from "@/components/ui/input";
import { Textarea } from "@/components/ui/textarea";
import { useProblem } from "@/lib/trpc";
import type { EntryDialogProps } from "./entry-list";

/** A field left empty keeps what is stored. */
export const ifTyped = (text: string): string | undefined => text.trim() || undefined;

type EntryFormProps<Form> = EntryDialogProps<{ name: string }> & {
  addTitle: string;
  draft: EditForm<Form>;
  save: (form: Form) => Promise<{ id: string }>;
  children: ReactNode;
};

export function EntryForm<Form>(props: EntryFormProps<Form>): ReactNode {
  const { entry, addTitle, draft, save, onSaved, onClose, children } = props;
  const t = useTranslations();
  const problemOf = useProblem();
  const saving = useMutation({
    mutationFn: save,
    onSuccess: ({ id }) => onSaved(id),
    onError: (error) => draft.setProblem(problemOf(error)),
  });
  return (
    <EditDialog
      title={entry ? t("integrations.edit", { name: entry.name }) : addTitle}
      draft={draft}
      submitLabel={t("common.save")}
      saving={saving.isPending}
      onSubmit={() => saving.mutate(draft.form)}
      onClose={onClose}
    >
      {children}
    </EditDialog>
  );
}

type TextFieldProps<Form> = {
  draft: EditForm<Form>;
  name: keyof Form;
  label: string;
  hint?: string;
  placeholder?: string;
  as?: "line" | "lines" | "password";
};

export function TextField<Form>({ draft, name, label, hint, placeholder, as }: TextFieldProps<Form>): ReactNode {
  const text = {
    placeholder,
    spellCheck: false,
    autoCapitalize: "off",
    autoComplete: as === "password" ? "new-password" : "off",
    value: String(draft.form[name]),
    onChange: ({ target }: { target: { value: string } }) => draft.change({ [name]: target.value } as Partial<Form>),
  };
  return (
    <Field label={label} hint={hint} error={draft.errorOf(name)} className="col-span-full">
      {(control) =>
        as === "lines" ? (
          <Textarea {...control} {...text} rows={3} />
        ) : (
          <Input {...control} {...text} type={as === "password" ? as : "text"} />
        )
      }
    </Field>
  );
}
