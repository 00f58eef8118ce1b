import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useMemo } from "react";
import { toast } from "sonner";
import { type DraftForm, useDraftForm, useSchemaProblem } from "@/components/form/use-draft-form";
import { readTimeField } from "@/features/schedules/time/parse";
import { omitUndefined } from "@/lib/objects";
import { useProblem, useTRPC } from "@/lib/trpc";
import { parseWhole } from "@/lib/typed-number";
import type { AgentWithHeartbeat, HeartbeatChanges, HeartbeatSettings } from "../schema";

type Values = Omit<HeartbeatSettings, "timeoutSeconds"> & { timeoutSeconds: string };

export type HeartbeatForm = DraftForm<Values> & {
  isSaving: boolean;
  /** Saves what was changed, and with `enabled` switches it on or off too. Resolves to whether that worked. */
  save: (enabled?: boolean) => Promise<boolean>;
};

function toChanges({ activeHours: hours, timeoutSeconds, ...others }: Partial<Values>): HeartbeatChanges {
  const timeOf = (typed: string): string => readTimeField(typed) || typed;
  return omitUndefined({
    ...others,
    activeHours: hours && { ...hours, start: timeOf(hours.start), end: timeOf(hours.end) },
    timeoutSeconds: timeoutSeconds === undefined ? undefined : parseWhole(timeoutSeconds),
  });
}

export function useHeartbeatForm({ id, heartbeat }: AgentWithHeartbeat): HeartbeatForm {
  const t = useTranslations("heartbeat");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const schemaProblem = useSchemaProblem();
  const mutation = useMutation(trpc.heartbeat.change.mutationOptions());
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
      const changes = { ...toChanges(draft?.edits ?? {}), enabled, version: draft?.version };
      const { version } = await mutation.mutateAsync({ id, heartbeat: changes });
      await queryClient.invalidateQueries(trpc.heartbeat.pathFilter());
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
