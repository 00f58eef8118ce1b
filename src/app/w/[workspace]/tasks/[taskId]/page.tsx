import type { ReactNode } from "react";
import { TaskPanel } from "@/features/tasks/ui/panel/task-panel";

export default async function TaskPage({ params }: { params: Promise<{ taskId: string }> }): Promise<ReactNode> {
  return <TaskPanel taskId={(await params).taskId} />;
}
