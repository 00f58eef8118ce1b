import { type ReactNode, useId } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Label } from "@/components/ui/label";

type CheckboxFieldProps = { label: string; hint?: string; value: boolean; onChange: (value: boolean) => void };

export function CheckboxField({ label, hint, value, onChange }: CheckboxFieldProps): ReactNode {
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
