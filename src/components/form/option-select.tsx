import type { ComponentProps, ReactNode } from "react";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";

type OptionSelectProps = Omit<ComponentProps<typeof SelectTrigger>, "value" | "onChange"> & {
  value: string;
  options: { id: string; name: string }[];
  placeholder?: string;
  onChange: (id: string) => void;
};

export function OptionSelect({ value, options, placeholder, onChange, ...trigger }: OptionSelectProps): ReactNode {
  return (
    // Inside a form, the select reports an empty value while its options are still arriving.
    <Select value={value} onValueChange={(chosen) => chosen && onChange(chosen)}>
      <SelectTrigger {...trigger}>
        <SelectValue placeholder={placeholder} />
      </SelectTrigger>
      <SelectContent className="wrap-anywhere max-w-[min(28rem,90vw)]">
        {options.map(({ id, name }) => (
          <SelectItem key={id} value={id}>
            {name}
          </SelectItem>
        ))}
      </SelectContent>
    </Select>
  );
}
