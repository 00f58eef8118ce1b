import type { ReactNode } from "react";
import { KeySettings } from "@/features/accounts/ui/key-settings";

export default function KeysPage(): ReactNode {
  return <KeySettings />;
}
