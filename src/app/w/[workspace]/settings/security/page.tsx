import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { SecuritySettings } from "@/features/accounts/ui/security-settings";

export default async function SecurityPage(): Promise<ReactNode> {
  const { email } = await requireViewer();
  return <SecuritySettings email={email} />;
}
