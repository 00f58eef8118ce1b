import type { ComponentProps, ReactNode } from "react";

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & {
  /** A submit is ignored meanwhile, so that nothing happens twice. */
  busy?: boolean;
  onSubmit: (form: HTMLFormElement) => void;
};

export function Form({ busy, onSubmit, ...form }: FormProps): ReactNode {
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) onSubmit(event.currentTarget);
      }}
    />
  );
}
