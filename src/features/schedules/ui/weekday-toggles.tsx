import { useFormatter } from "next-intl";
import type { AriaAttributes, ReactNode } from "react";
import { ToggleGroup, ToggleGroupItem } from "@/components/ui/toggle-group";
import { cn } from "@/lib/utils";
import { formatWeekday, WEEK_FROM_MONDAY } from "./formats";

type WeekdayTogglesProps = AriaAttributes & {
  value: number[];
  onChange: (weekdays: number[]) => void;
  className: string;
};

export function WeekdayToggles({ value, onChange, className, ...group }: WeekdayTogglesProps): ReactNode {
  const format = useFormatter();
  return (
    <ToggleGroup
      {...group}
      type="multiple"
      className={cn("max-sm:w-full", className)}
      value={value.map(String)}
      onValueChange={(values: string[]) => onChange(values.map(Number))}
    >
      {WEEK_FROM_MONDAY.map((weekday) => (
        <ToggleGroupItem
          key={weekday}
          value={String(weekday)}
          className="px-0 data-[state=on]:bg-primary data-[state=on]:text-primary-foreground max-sm:flex-1 dark:data-[state=on]:bg-primary"
        >
          {formatWeekday(format, weekday, "short")}
        </ToggleGroupItem>
      ))}
    </ToggleGroup>
  );
}
