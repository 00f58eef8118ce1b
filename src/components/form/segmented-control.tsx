import type { ReactNode } from "react";
import { ToggleGroup, ToggleGroupItem } from "@/components/ui/toggle-group";

type SegmentedControlProps<Option> = {
  label: string;
  options: readonly Option[];
  labelOf: (option: Option) => ReactNode;
  value: Option;
  onChange: (option: Option) => void;
  className?: string;
  itemClassName?: string;
};

/** A row of buttons, of which one is always on. */
export function SegmentedControl<Option extends string>(props: SegmentedControlProps<Option>): ReactNode {
  const { label, options, labelOf, onChange, itemClassName, ...group } = props;
  return (
    <ToggleGroup
      {...group}
      type="single"
      aria-label={label}
      onValueChange={(chosen: Option | "") => chosen && onChange(chosen)}
    >
      {options.map((option) => (
        <ToggleGroupItem key={option} value={option} className={itemClassName}>
          {labelOf(option)}
        </ToggleGroupItem>
      ))}
    </ToggleGroup>
  );
}
