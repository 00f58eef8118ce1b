"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { CodeBlock } from "@/components/code-block";
import { Form } from "@/components/form/form";
import { TextField } from "@/components/form/text-field";
import { useDraft } from "@/components/form/use-draft";
import { QueryFallback } from "@/components/query-states";
import { Button } from "@/components/ui/button";
import { useProblem, useTRPC } from "@/lib/trpc";

/** What is being typed, and the version that it began from. */
type NotesDraft = { notes: string; version: number };

export function TaskNotes({ taskId: id }: { taskId: string }): ReactNode {
  const [draft, setDraft] = useDraft<NotesDraft>(`notes/${id}`);
  const t = useTranslations("tasks.notes");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const query = useQuery(trpc.tasks.notes.queryOptions({ id }));
  const save = useMutation(
    trpc.tasks.saveNotes.mutationOptions({
      meta: { errorToast: false },
      onSuccess: (saved) => {
        queryClient.setQueryData(trpc.tasks.notes.queryKey({ id }), saved);
        setDraft(null);
        toast.success(t("saved"));
      },
    }),
  );
  if (!query.data) return <QueryFallback query={query} />;

  const stored = query.data;
  const { notes, version } = draft ?? stored;
  const isBehind = version !== stored.version;

  function submit(): void {
    // By then the newer notes are on show, so saving over them is a choice.
    save.mutate({ id, notes, version: stored.version });
  }

  return (
    <Form onSubmit={submit} className="space-y-3 px-4 pb-4">
      <TextField
        multiline
        label={t("label")}
        hint={t("hint")}
        error={save.error ? problemOf(save.error).message : undefined}
        aside={
          <span className="text-muted-foreground text-xs tabular-nums">
            {t("length", { length: [...notes].length, limit: stored.limit })}
          </span>
        }
        inputClassName="max-h-96 min-h-32 resize-none"
        placeholder={t("placeholder")}
        value={notes}
        onChange={(text) => setDraft({ notes: text, version })}
      />
      {isBehind && <CodeBlock label={t("newer")} value={stored.notes} />}
      <div className="flex gap-2">
        <Button type="submit" size="sm" disabled={!draft || save.isPending}>
          {t(isBehind ? "replace" : "save")}
        </Button>
        {draft && (
          <Button type="button" variant="ghost" size="sm" onClick={() => setDraft(null)}>
            {t("discard")}
          </Button>
        )}
      </div>
    </Form>
  );
}
