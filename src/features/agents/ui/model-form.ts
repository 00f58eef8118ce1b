import { PRESETS, type PresetName, presetOf } from "@/features/agents/presets";
import type { Connection, ModelView, NewModel } from "@/features/agents/schema";
import { readNumber } from "@/lib/typed-number";

export const NUMBER_FIELDS = ["contextTokens", "maxCalls", "inputPrice", "outputPrice"] as const;
export type TextField = "name" | "modelName" | "baseUrl" | "apiKey" | (typeof NUMBER_FIELDS)[number];
export type ModelForm = Record<TextField, string> & { preset: PresetName; keepsKey: boolean };

export function presetFields(preset: PresetName): Pick<ModelForm, "preset" | "baseUrl" | "contextTokens" | "maxCalls"> {
  const { provider, baseUrl, contextTokens, maxCalls } = PRESETS[preset];
  return {
    preset,
    baseUrl: provider === "compatible" ? baseUrl : "",
    contextTokens: `${contextTokens}`,
    maxCalls: `${maxCalls}`,
  };
}

export function toForm(model?: ModelView): ModelForm {
  return {
    ...presetFields(model ? presetOf(model) : "openai"),
    ...(model && {
      baseUrl: model.baseUrl ?? "",
      contextTokens: `${model.contextTokens}`,
      maxCalls: `${model.maxCalls}`,
    }),
    name: model && model.name !== model.modelName ? model.name : "",
    modelName: model?.modelName ?? "",
    apiKey: "",
    keepsKey: model?.hasKey ?? false,
    inputPrice: `${model?.inputPrice ?? ""}`,
    outputPrice: `${model?.outputPrice ?? ""}`,
  };
}

export function toConnection({ preset, modelName, baseUrl, apiKey, keepsKey }: ModelForm): Connection {
  return {
    provider: PRESETS[preset].provider,
    modelName,
    baseUrl,
    apiKey: apiKey.trim() || (keepsKey ? undefined : null),
  };
}

export function toModel(form: ModelForm): NewModel {
  const preset = PRESETS[form.preset];
  return {
    ...toConnection(form),
    name: form.name.trim() || form.modelName,
    contextTokens: readNumber(form.contextTokens) ?? preset.contextTokens,
    maxCalls: readNumber(form.maxCalls) ?? preset.maxCalls,
    inputPrice: readNumber(form.inputPrice),
    outputPrice: readNumber(form.outputPrice),
  };
}
