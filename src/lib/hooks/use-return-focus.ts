import { useState } from "react";

/** For a dialog's `onCloseAutoFocus`. Radix returns focus only to its own trigger, which these dialogs don't have. */
export function useReturnFocus(): () => void {
  const [opener] = useState(() => document.activeElement);
  return () => {
    if (opener instanceof HTMLElement) opener.focus();
  };
}
