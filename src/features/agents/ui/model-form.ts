import { PRESETS, type PresetName, presetOf } from "@/features/agents/presets";
import { type Connection, type ModelView, type NewModel, newModelSchema } from "@/features/agents/schema";
import { type FormValues, toFormValues, toInput } from "@/lib/form-values";

export type ModelForm = FormValues<typeof newModelSchema> & { preset: PresetName; keepsKey: boolean };

export function presetFields(preset: PresetName): Partial<ModelForm> {
  const { provider, baseUrl, contextTokens, maxCalls } = PRESETS[preset];
  return {
    preset,
    provider,
    baseUrl: provider === "compatible" ? baseUrl : "",
    contextTokens: `${contextTokens}`,
    maxCalls: `${maxCalls}`,
  };
}

export function toForm(model?: ModelView): ModelForm {
  const form = toFormValues(
    newModelSchema,
    model && { ...model, name: model.name === model.modelName ? "" : model.name },
  );
  if (!model) return { ...form, preset: "openai", keepsKey: false, ...presetFields("openai") };
  return { ...form, preset: presetOf(model), keepsKey: model.hasKey };
}

export function toConnection({ provider, modelName, baseUrl, apiKey, keepsKey }: ModelForm): Connection {
  return { provider, modelName, baseUrl, apiKey: apiKey.trim() || (keepsKey ? undefined : null) };
}

/** A blank name or limit goes back to its default, where leaving it out would keep what is stored. */
export function toModel(form: ModelForm): NewModel {
  const preset = PRESETS[form.preset];
  const {
    name = form.modelName,
    contextTokens = preset.contextTokens,
    maxCalls = preset.maxCalls,
    ...input
  } = toInput(newModelSchema, form);
  return { ...input, ...toConnection(form), name, contextTokens, maxCalls };
}
