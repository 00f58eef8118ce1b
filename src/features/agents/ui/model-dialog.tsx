"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { SelectField } from "@/components/form/option-select";
import { FieldAction, TextField, type TextFieldProps } from "@/components/form/text-field";
import { useEditForm } from "@/components/form/use-edit-form";
import { TestStatus } from "@/components/settings/test-status";
import { Button } from "@/components/ui/button";
import { PRESET_NAMES, PRESETS } from "@/features/agents/presets";
import type { ModelView, NewModel } from "@/features/agents/schema";
import { type ModelForm, presetFields, toConnection, toForm, toModel } from "@/features/agents/ui/model-form";
import { useTRPC, useTRPCClient } from "@/lib/trpc";

type TextName = Exclude<keyof ModelForm, "provider" | "preset" | "keepsKey">;

export function ModelDialog({ model, onClose }: { model?: ModelView; onClose: () => void }): ReactNode {
  const t = useTranslations("agents.models");
  const tAll = useTranslations();
  const { models } = useTRPCClient().agents;
  const draft = useEditForm(toForm(model));
  const { form, onError } = draft;
  const test = useMutation(useTRPC().agents.models.test.mutationOptions({ meta: { refetch: false }, onError }));
  const save = useMutation({
    meta: { refetch: "first" },
    mutationFn: (input: NewModel) =>
      model ? models.update.mutate({ ...input, id: model.id }) : models.create.mutate(input),
    onSuccess({ name }) {
      toast.success(tAll("agents.saved", { name }));
      onClose();
    },
    onError,
  });

  function change(changes: Partial<ModelForm>): void {
    draft.change(changes);
    test.reset();
  }

  function submit(): void {
    const input = toModel(form);
    const [field] = Object.entries(input).find(([, value]) => Number.isNaN(value)) ?? [];
    if (field) draft.setProblem({ field, message: tAll("agents.errors.notANumber") });
    else save.mutate(input);
  }

  function textField(name: TextName, props: Partial<TextFieldProps>): ReactNode {
    return (
      <TextField
        verbatim
        {...draft.field(name)}
        {...props}
        label={t(name)}
        onChange={(text) => change({ [name]: text })}
      />
    );
  }

  const preset = PRESETS[form.preset];
  const removeKey = <FieldAction onClick={() => change({ keepsKey: false })}>{t("removeKey")}</FieldAction>;
  const footer = (
    <>
      <TestStatus test={test} className="mb-1 w-full" />
      <Button
        type="button"
        variant="outline"
        onClick={() => test.isPending || test.mutate({ ...toConnection(form), id: model?.id })}
      >
        {tAll("agents.test.button")}
      </Button>
    </>
  );
  return (
    <EditDialog
      title={t(model ? "edit" : "add")}
      draft={draft}
      submitLabel={model ? tAll("common.save") : t("add")}
      saving={save.isPending}
      footer={footer}
      onSubmit={submit}
      onClose={onClose}
    >
      <SelectField
        label={t("provider")}
        className="col-span-2"
        value={form.preset}
        options={PRESET_NAMES.map((id) => ({ id, name: t(`presets.${id}`) }))}
        onChange={(id) => change(presetFields(id))}
      />
      {textField("modelName", { hint: t("modelNameHint"), className: "max-sm:col-span-2" })}
      {textField("name", { placeholder: form.modelName, className: "max-sm:col-span-2" })}
      {textField("baseUrl", {
        hint: t(preset.provider === "compatible" ? "baseUrlHint" : "baseUrlOptional"),
        placeholder: preset.provider === "compatible" ? undefined : preset.baseUrl,
        inputMode: "url",
        className: "col-span-2",
      })}
      {textField("apiKey", {
        type: "password",
        placeholder: form.keepsKey && !draft.field("apiKey").error ? t("keyStored") : undefined,
        aside: form.keepsKey && removeKey,
        className: "col-span-2",
      })}
      {textField("contextTokens", {
        hint: t(form.preset === "ollama" ? "ollamaContextHint" : "contextHint"),
        inputMode: "numeric",
      })}
      {textField("maxCalls", { hint: t("maxCallsHint"), inputMode: "numeric" })}
      {textField("inputPrice", { hint: t("priceHint"), inputMode: "decimal" })}
      {textField("outputPrice", { hint: t("priceHint"), inputMode: "decimal" })}
      {textField("cachedInputPrice", {
        hint: t("cachedPriceHint"),
        placeholder: form.inputPrice,
        inputMode: "decimal",
      })}
    </EditDialog>
  );
}
