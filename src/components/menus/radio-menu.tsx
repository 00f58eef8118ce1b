import type { ReactNode } from "react";
import {
  DropdownMenu,
  DropdownMenuContent,
  DropdownMenuRadioGroup,
  DropdownMenuRadioItem,
  DropdownMenuTrigger,
} from "@/components/ui/dropdown-menu";

type RadioMenuProps<Option> = {
  options: readonly Option[];
  labelOf: (option: Option) => ReactNode;
  value: Option | undefined;
  onChange: (value: Option | undefined) => void;
  /** The label of a first row that chooses none of the options. */
  none?: string;
  modal?: boolean;
  /** The button that opens it. */
  children: ReactNode;
};

export function RadioMenu<Option extends string>(props: RadioMenuProps<Option>): ReactNode {
  const { options, labelOf, value, onChange, none, modal = false, children } = props;
  return (
    <DropdownMenu modal={modal}>
      <DropdownMenuTrigger asChild>{children}</DropdownMenuTrigger>
      <DropdownMenuContent align={none ? "start" : "end"}>
        <DropdownMenuRadioGroup
          value={value ?? ""}
          onValueChange={(chosen) => onChange(options.find((option) => option === chosen))}
        >
          {none && <DropdownMenuRadioItem value="">{none}</DropdownMenuRadioItem>}
          {options.map((option) => (
            <DropdownMenuRadioItem key={option} value={option}>
              {labelOf(option)}
            </DropdownMenuRadioItem>
          ))}
        </DropdownMenuRadioGroup>
      </DropdownMenuContent>
    </DropdownMenu>
  );
}
