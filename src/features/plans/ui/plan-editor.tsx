"use client";

import { useMutation } from "@tanstack/react-query";
import { ArrowDownIcon, ArrowUpIcon, type LucideIcon, PlusIcon, Trash2Icon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { TextField } from "@/components/form/text-field";
import { useEditForm } from "@/components/form/use-edit-form";
import { Button } from "@/components/ui/button";
import { briefOf, isOpen } from "@/features/plans/plan";
import type { Brief, PlanView } from "@/features/plans/schema";
import { useTRPC } from "@/lib/trpc";

/** `row` tells rows apart while they move. Only a stored subtask has a `key`. */
type Row = Brief & { row: number; key?: string };

function RowButton(props: { Icon: LucideIcon; label: string; disabled?: boolean; onClick: () => void }): ReactNode {
  const { Icon, label, ...rest } = props;
  return (
    <Button type="button" variant="ghost" size="icon-sm" aria-label={label} title={label} {...rest}>
      <Icon />
    </Button>
  );
}

/** Edits the open subtasks of the version that it was opened on. */
export function PlanEditor({ plan, onClose }: { plan: PlanView; onClose: () => void }): ReactNode {
  const t = useTranslations("plans");
  const common = useTranslations("common");
  const [{ conversationId: id, version, subtasks }] = useState(plan);
  const open = subtasks.filter(isOpen);
  const draft = useEditForm(
    { rows: open.map((subtask, row): Row => ({ ...briefOf(subtask), key: subtask.key, row })) },
    { draftName: `plan/${plan.id}/${version}` },
  );
  const { rows } = draft.form;
  const nextRow = useRef(Math.max(open.length, ...rows.map(({ row }) => row + 1)));
  const save = useMutation(
    useTRPC().plans.edit.mutationOptions({
      meta: { refetch: "first" },
      onSuccess() {
        draft.reset();
        onClose();
      },
      onError: draft.onError,
    }),
  );
  const [, faultyPlace, faultyField] = /^subtasks\.(\d+)\.(?!key)(\w+)/.exec(draft.problem?.field ?? "") ?? [];

  function fields(row: Row, place: number): ReactNode {
    const control = (field: keyof Brief, label: string): ReactNode => (
      <TextField
        multiline={field !== "name"}
        label={label}
        error={faultyPlace === `${place}` && faultyField === field ? draft.problem?.message : undefined}
        inputClassName="min-h-8"
        autoFocus={field === "name" && !row.key}
        value={row[field]}
        onChange={(text) => draft.change({ rows: rows.with(place, { ...row, [field]: text }) })}
      />
    );
    const others = rows.toSpliced(place, 1);
    const moveTo = (to: number) => (): void => draft.change({ rows: others.toSpliced(to, 0, row) });
    const label = t("editor.subtask", { number: subtasks.length - open.length + place + 1 });
    return (
      <fieldset key={row.row} aria-label={label} className="col-span-2 min-w-0 rounded-lg border">
        <div className="flex items-center border-b py-1 pr-1.5 pl-3">
          <span className="mr-auto text-muted-foreground">{label}</span>
          <RowButton Icon={ArrowUpIcon} label={t("editor.up")} disabled={place === 0} onClick={moveTo(place - 1)} />
          <RowButton
            Icon={ArrowDownIcon}
            label={t("editor.down")}
            disabled={place === others.length}
            onClick={moveTo(place + 1)}
          />
          <RowButton Icon={Trash2Icon} label={t("editor.remove")} onClick={() => draft.change({ rows: others })} />
        </div>
        <div className="grid gap-3 p-3 sm:grid-cols-2 sm:*:first:col-span-2">
          {control("name", common("name"))}
          {control("description", t("editor.description"))}
          {control("expectedOutcome", t("editor.expectedOutcome"))}
        </div>
      </fieldset>
    );
  }

  function add(): void {
    draft.change({ rows: [...rows, { row: nextRow.current++, name: "", description: "", expectedOutcome: "" }] });
  }

  return (
    <EditDialog
      title={t("actions.edit")}
      draft={{ ...draft, generalError: faultyField ? undefined : draft.generalError }}
      submitLabel={common("save")}
      saving={save.isPending}
      footer={
        <Button type="button" variant="outline" onClick={add}>
          <PlusIcon />
          {t("editor.add")}
        </Button>
      }
      onSubmit={() => (draft.dirty ? save.mutate({ id, version, subtasks: rows }) : onClose())}
      onClose={onClose}
    >
      {open.length < subtasks.length && <p className="col-span-2 text-muted-foreground">{t("editor.note")}</p>}
      {rows.map(fields)}
    </EditDialog>
  );
}
