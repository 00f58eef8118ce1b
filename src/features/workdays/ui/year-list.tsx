"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { toast } from "sonner";
import { Field } from "@/components/form/field";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/textarea";
import { useProblem, useTRPC } from "@/lib/trpc";

/** Loads a year's official list, or edits the one that was loaded. */
export function YearList({ year, saved }: { year: string; saved?: string[] }): ReactNode {
  const t = useTranslations("workdays");
  const tCommon = useTranslations("common");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const [text, setText] = useState<string | null>(null);
  const save = useMutation(
    trpc.workdays.change.mutationOptions({
      onSuccess({ moved, paused, ...view }) {
        queryClient.setQueryData(trpc.workdays.get.queryKey(), view);
        setText(null);
        toast.success(t("saved", { moved }));
        if (paused > 0) toast.warning(t("paused", { count: paused }));
      },
    }),
  );

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!save.isPending) save.mutate({ years: { [year]: text } });
  }

  if (text === null) {
    return (
      <Button variant="outline" size="sm" onClick={() => setText(saved?.join("\n") ?? "")}>
        {t(saved ? "year.edit" : "year.load", { year })}
      </Button>
    );
  }
  return (
    <form onSubmit={submit} className="space-y-3 rounded-lg border p-3">
      <Field
        label={t("year.label", { year })}
        hint={t("year.hint")}
        error={save.error ? problemOf(save.error).message : undefined}
      >
        {(control) => (
          <Textarea
            {...control}
            autoFocus
            spellCheck={false}
            className="max-h-72 min-h-32 tabular-nums"
            placeholder={t("year.example")}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
      <div className="flex gap-2">
        <Button type="submit" aria-busy={save.isPending}>
          {t("year.save")}
        </Button>
        <Button type="button" variant="outline" onClick={() => setText(null)}>
          {tCommon("cancel")}
        </Button>
      </div>
    </form>
  );
}
