"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { z } from "zod";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { TextField, type TextFieldProps } from "@/components/form/text-field";
import type { EditForm } from "@/components/form/use-edit-form";
import { type FormValues, toInput } from "@/lib/form-values";
import type { EntryDialogProps } from "./entry-list";

type EntryFormProps<Schema extends z.ZodObject> = EntryDialogProps<{ name: string }> & {
  addTitle: string;
  schema: Schema;
  draft: EditForm<FormValues<Schema>>;
  /** A field that was left blank is left out, which keeps what is stored. */
  save: (input: z.input<Schema>) => Promise<{ id: string }>;
  children: ReactNode;
};

export function EntryForm<Schema extends z.ZodObject>(props: EntryFormProps<Schema>): ReactNode {
  const { entry, addTitle, schema, draft, save, onSaved, onClose, children } = props;
  const t = useTranslations();
  const saving = useMutation({ mutationFn: save, onSuccess: ({ id }) => onSaved(id), onError: draft.onError });
  return (
    <EditDialog
      title={entry ? t("integrations.edit", { name: entry.name }) : addTitle}
      draft={draft}
      submitLabel={t("common.save")}
      saving={saving.isPending}
      onSubmit={() => saving.mutate(toInput(schema, draft.form))}
      onClose={onClose}
    >
      {children}
    </EditDialog>
  );
}

export function EntryField(props: TextFieldProps): ReactNode {
  return <TextField verbatim className="col-span-full" {...props} />;
}
