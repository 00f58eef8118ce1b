import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { toast } from "sonner";
import { type EditForm, useEditForm } from "@/components/form/use-edit-form";
import { useSchemaProblem } from "@/components/form/use-schema-problem";
import { useProblem, useTRPC } from "@/lib/trpc";
import type { AgentWithHeartbeat } from "../schema";
import { changesToSave, toChanges, type Values } from "./values";

export type HeartbeatForm = EditForm<Values> & {
  isSaving: boolean;
  /** Saves what was changed, and with `enabled` switches it on or off too. Resolves to whether that worked. */
  save: (enabled?: boolean) => Promise<boolean>;
};

export function useHeartbeatForm({ id, heartbeat }: AgentWithHeartbeat): HeartbeatForm {
  const t = useTranslations("heartbeat");
  const trpc = useTRPC();
  const problemOf = useProblem();
  const schemaProblem = useSchemaProblem();
  const editForm = useEditForm<Values>(
    { ...heartbeat, timeoutSeconds: String(heartbeat.timeoutSeconds) },
    { draftName: `heartbeat-form/${id}`, version: heartbeat.version, followsValues: true, keepsProblem: true },
  );
  const { form, draft, setDraft, setProblem } = editForm;
  const mutation = useMutation(
    trpc.heartbeat.change.mutationOptions({ meta: { errorToast: false, refetch: "first" } }),
  );
  const [isSaving, setSaving] = useState(false);

  async function send(enabled?: boolean): Promise<boolean> {
    // Most visits only read the page, so zod waits for a save. If it can't be fetched, the server still checks.
    const schemas = await import("../schema").catch(() => null);
    const problem = schemas && schemaProblem(schemas.heartbeatChangesSchema, toChanges(form));
    setProblem(problem);
    if (problem) return false;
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
      setProblem({ field: field?.replace("heartbeat.", ""), message });
      return false;
    }
  }

  function save(enabled?: boolean): Promise<boolean> {
    setSaving(true);
    return send(enabled).finally(() => setSaving(false));
  }

  return { ...editForm, isSaving, save };
}
