import { type ReactNode, useId } from "react";
import { Switch } from "@/components/ui/switch";

type SwitchRowProps = {
  name: string;
  description: string;
  checked: boolean;
  disabled: boolean;
  onChange: (checked: boolean) => void;
};

export function SwitchRow({ name, description, onChange, ...state }: SwitchRowProps): ReactNode {
  const id = useId();
  return (
    <div className="flex items-center gap-3 px-3 py-2">
      <div className="wrap-anywhere min-w-0 flex-1">
        <label htmlFor={id} className="block">
          {name}
        </label>
        <p id={`${id}-note`} className="text-muted-foreground text-xs">
          {description}
        </p>
      </div>
      <Switch id={id} aria-describedby={`${id}-note`} onCheckedChange={onChange} {...state} />
    </div>
  );
}
