import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { StatusPage } from "@/features/admin/ui/status-page";

export default async function InstanceStatusPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  return <StatusPage />;
}
