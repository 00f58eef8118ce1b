"use client";

import { type ComponentProps, type ReactNode, useId } from "react";
import { Field } from "@/components/form/field";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { useField } from "@/features/tasks/ui/form/use-draft-form";
import type { Budget } from "@/features/usage/budget";
import { BudgetFields } from "@/features/usage/ui/budget-fields";

// The controls that a task's form and a heartbeat's share. Each edits the value of its `name` in the form around it.

type Labelled = { name: string; label: string; hint?: string };

export function TextControl(props: Labelled & { aside?: ReactNode } & ComponentProps<typeof Input>): ReactNode {
  const { name, label, hint, aside, ...input } = props;
  const { value, onChange, problem } = useField<string>(name);
  return (
    <Field label={label} hint={hint} aside={aside} error={problem?.message}>
      {(control) => (
        <Input
          {...control}
          autoComplete="off"
          value={value}
          onChange={(event) => onChange(event.target.value)}
          {...input}
        />
      )}
    </Field>
  );
}

export function CheckboxControl({ name, label, hint }: Labelled): ReactNode {
  const { value, onChange } = useField<boolean>(name);
  const id = useId();
  return (
    <div className="grid grid-cols-[auto_1fr] items-center gap-x-2 gap-y-1">
      <Checkbox
        id={id}
        aria-describedby={hint && `${id}-hint`}
        checked={value}
        onCheckedChange={(checked) => onChange(checked === true)}
      />
      <Label htmlFor={id} className="w-fit">
        {label}
      </Label>
      {hint && (
        <p id={`${id}-hint`} className="col-start-2 text-muted-foreground text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function BudgetControl({ name }: { name: string }): ReactNode {
  const { value, onChange, problem } = useField<Budget | null>(name);
  return <BudgetFields value={value} onChange={onChange} error={problem?.message} />;
}
