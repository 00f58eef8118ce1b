"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { EditDialog, useEditForm } from "@/components/dialogs/edit-dialog";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { useAnnounce } from "@/components/settings/editable-row";
import { TestStatus } from "@/components/settings/test-status";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { PRESET_NAMES, PRESETS, type PresetName } from "@/features/agents/presets";
import type { ModelView, NewModel } from "@/features/agents/schema";
import {
  type ModelForm,
  NUMBER_FIELDS,
  presetFields,
  type TextField,
  toConnection,
  toForm,
  toModel,
} from "@/features/agents/ui/model-form";
import { useProblem, useTRPC, useTRPCClient } from "@/lib/trpc";
import { readNumber } from "@/lib/typed-number";

type FieldOptions = Pick<ComponentProps<typeof Field>, "hint" | "aside" | "className"> &
  Pick<ComponentProps<"input">, "type" | "placeholder" | "inputMode" | "autoComplete">;

export function ModelDialog({ model, onClose }: { model?: ModelView; onClose: () => void }): ReactNode {
  const t = useTranslations("agents.models");
  const tAll = useTranslations();
  const { models } = useTRPCClient().agents;
  const problemOf = useProblem();
  const announce = useAnnounce("saved");
  const draft = useEditForm(toForm(model));
  const { form } = draft;
  const onError = (error: unknown): void => draft.setProblem(problemOf(error));
  const test = useMutation(useTRPC().agents.models.test.mutationOptions({ onError }));
  const save = useMutation({
    mutationFn: (input: NewModel) =>
      model ? models.update.mutate({ ...input, id: model.id }) : models.create.mutate(input),
    onSuccess: (saved) => announce(saved).then(onClose),
    onError,
  });

  function change(changes: Partial<ModelForm>): void {
    draft.change(changes);
    test.reset();
  }

  function submit(): void {
    const field = NUMBER_FIELDS.find((name) => Number.isNaN(readNumber(form[name])));
    if (field) draft.setProblem({ field, message: tAll("agents.errors.notANumber") });
    else save.mutate(toModel(form));
  }

  function textField(name: TextField, { hint, aside, className, ...input }: FieldOptions): ReactNode {
    return (
      <Field label={t(name)} hint={hint} aside={aside} error={draft.errorOf(name)} className={className}>
        {(control) => (
          <Input
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            {...control}
            {...input}
            value={form[name]}
            onChange={({ target }) => change({ [name]: target.value })}
          />
        )}
      </Field>
    );
  }

  const preset = PRESETS[form.preset];
  const removeKey = (
    <button
      type="button"
      className="text-muted-foreground text-xs underline underline-offset-2 hover:text-foreground"
      onClick={() => change({ keepsKey: false })}
    >
      {t("removeKey")}
    </button>
  );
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
      <Field label={t("provider")} className="col-span-2">
        {(control) => (
          <OptionSelect
            {...control}
            className="w-full"
            value={form.preset}
            options={PRESET_NAMES.map((id) => ({ id, name: t(`presets.${id}`) }))}
            onChange={(id) => change(presetFields(id as PresetName))}
          />
        )}
      </Field>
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
        // Keeps a browser from filling in the user's own password.
        autoComplete: "new-password",
        placeholder: form.keepsKey && !draft.errorOf("apiKey") ? t("keyStored") : undefined,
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
    </EditDialog>
  );
}
