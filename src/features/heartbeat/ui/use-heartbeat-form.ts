import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useMemo } from "react";
import { toast } from "sonner";
import { type DraftForm, useDraftForm, useSchemaProblem } from "@/components/form/use-draft-form";
import { useProblem, useTRPC } from "@/lib/trpc";
import type { AgentWithHeartbeat } from "../schema";
import { changesToSave, toChanges, type Values } from "./values";

export type HeartbeatForm = DraftForm<Values> & {
  isSaving: boolean;
  /** Saves what was changed, and with `enabled` switches it on or off too. Resolves to whether that worked. */
  save: (enabled?: boolean) => Promise<boolean>;
};

export function useHeartbeatForm({ id, heartbeat }: AgentWithHeartbeat): HeartbeatForm {
  const t = useTranslations("heartbeat");
  const trpc = useTRPC();
  const problemOf = useProblem();
  const schemaProblem = useSchemaProblem();
  const mutation = useMutation(
    trpc.heartbeat.change.mutationOptions({ meta: { errorToast: false, refetch: "first" } }),
  );
  const draftForm = useDraftForm<Values>({
    draftName: `heartbeat-form/${id}`,
    saved: useMemo(() => ({ ...heartbeat, timeoutSeconds: String(heartbeat.timeoutSeconds) }), [heartbeat]),
    version: heartbeat.version,
    async validate(values) {
      // Most visits only read the page, so zod waits for a save. If it can't be fetched, the server still checks.
      const schemas = await import("../schema").catch(() => null);
      return schemas && schemaProblem(schemas.heartbeatChangesSchema, toChanges(values));
    },
  });
  const { form, draft, setDraft, showProblem } = draftForm;

  async function send(enabled?: boolean): Promise<boolean> {
    try {
      const changes = changesToSave(heartbeat, draft, enabled);
      const { version } = await mutation.mutateAsync({ id, heartbeat: changes });
      // What was typed during the save stays.
      setDraft((current) => (current === draft || !current ? null : { ...current, version }));
      if (draft) toast.success(t("saved"));
      return true;
    } catch (error) {
      const { field, message } = problemOf(error);
      // They have now been told, so saving again goes through.
      if (field === "heartbeat.version") setDraft((current) => current && { ...current, version: heartbeat.version });
      showProblem({ field: field?.replace("heartbeat.", ""), message });
      return false;
    }
  }

  return {
    ...draftForm,
    isSaving: form.formState.isSubmitting,
    save: async (enabled) => (await form.handleSubmit(() => send(enabled))()) === true,
  };
}
