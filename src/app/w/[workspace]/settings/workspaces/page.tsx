import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { WorkspaceSettings } from "@/features/admin/ui/workspace-settings";

export default async function WorkspacesPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  return <WorkspaceSettings />;
}
