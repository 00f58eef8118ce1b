import type { ComponentProps, ReactNode } from "react";
import { Field, type FieldProps } from "@/components/form/field";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";

/** `lang` is for a name in another language than the page's. */
type Option<Id> = { id: Id; name: ReactNode; lang?: string };

type Choice<Id> = { value: Id; options: readonly Option<Id>[]; onChange: (id: Id) => void };

type OptionSelectProps<Id> = Omit<ComponentProps<typeof SelectTrigger>, "value" | "onChange"> &
  Choice<Id> & { placeholder?: string };

type Primitive = string | number | boolean | null | undefined;

export function OptionSelect<Id extends Primitive>(props: OptionSelectProps<Id>): ReactNode {
  const { value, options, placeholder, onChange, ...trigger } = props;

  function choose(text: string): void {
    // Inside a form, the select reports an empty value while its options are still arriving.
    const option = options.find(({ id }) => String(id) === text);
    if (option) onChange(option.id);
  }

  return (
    <Select value={String(value)} onValueChange={choose}>
      <SelectTrigger {...trigger}>
        <SelectValue placeholder={placeholder} />
      </SelectTrigger>
      <SelectContent className="wrap-anywhere max-w-[min(28rem,90vw)]">
        {options.map(({ id, name, lang }) => (
          <SelectItem key={String(id)} value={String(id)} lang={lang}>
            {name}
          </SelectItem>
        ))}
      </SelectContent>
    </Select>
  );
}

export function SelectField<Id extends Primitive>(props: Omit<FieldProps, "children"> & Choice<Id>): ReactNode {
  const { value, options, onChange, ...field } = props;
  return (
    <Field {...field}>
      {(control) => (
        <OptionSelect {...control} className="w-full" value={value} options={options} onChange={onChange} />
      )}
    </Field>
  );
}
