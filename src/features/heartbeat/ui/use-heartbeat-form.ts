import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useState } from "react";
import { toast } from "sonner";
import { useDraft } from "@/components/form/use-draft";
import { readTimeField } from "@/features/schedules/time/parse";
import { isReadable } from "@/features/usage/ui/budget-text";
import { type Problem, useProblem, useTRPC } from "@/lib/trpc";
import type { AgentWithHeartbeat, HeartbeatChanges, HeartbeatSettings } from "../schema";

export type HeartbeatForm = {
  values: HeartbeatSettings;
  isDirty: boolean;
  isSaving: boolean;
  problem: Problem | null;
  change: (changes: Partial<HeartbeatSettings>) => void;
  discard: () => void;
  /** Saves what was changed, and with `enabled` switches it on or off too. Resolves to whether that worked. */
  save: (enabled?: boolean) => Promise<boolean>;
};

export function useHeartbeatForm({ id, heartbeat }: AgentWithHeartbeat): HeartbeatForm {
  const t = useTranslations("heartbeat");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  // `version` is the one that the first edit was made to.
  const [draft, setDraft] = useDraft<{ edits: Partial<HeartbeatSettings>; version: number }>(`heartbeat/${id}`);
  const [problem, setProblem] = useState<Problem | null>(null);
  const mutation = useMutation(trpc.heartbeat.change.mutationOptions());

  async function send(enabled?: boolean): Promise<Problem | null> {
    const { activeHours: hours, ...edits } = draft?.edits ?? {};
    if (!isReadable(edits.budget ?? null)) return { field: "heartbeat.budget", message: t("errors.budget") };
    const timeOf = (typed: string): string => readTimeField(typed) || typed;
    const changes: HeartbeatChanges = {
      ...edits,
      enabled,
      version: draft?.version,
      activeHours: hours && { ...hours, start: timeOf(hours.start), end: timeOf(hours.end) },
    };
    try {
      const { version } = await mutation.mutateAsync({ id, heartbeat: changes });
      await queryClient.invalidateQueries(trpc.heartbeat.pathFilter());
      // What was typed during the save stays.
      setDraft((current) => (current === draft || !current ? null : { ...current, version }));
      if (draft) toast.success(t("saved"));
      return null;
    } catch (error) {
      const refusal = problemOf(error);
      // They have now been told, so saving again goes through.
      if (refusal.field === "heartbeat.version")
        setDraft((current) => current && { ...current, version: heartbeat.version });
      return refusal;
    }
  }

  return {
    values: { ...heartbeat, ...draft?.edits },
    isDirty: draft !== null,
    isSaving: mutation.isPending,
    problem,
    change: (changes) => setDraft({ version: heartbeat.version, ...draft, edits: { ...draft?.edits, ...changes } }),
    discard() {
      setDraft(null);
      setProblem(null);
    },
    async save(enabled) {
      const refusal = await send(enabled);
      setProblem(refusal);
      return refusal === null;
    },
  };
}
