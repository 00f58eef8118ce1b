import type { ReactNode } from "react";
import { TaskList } from "@/features/tasks/ui/list/task-list";

/** The list lives here so that it keeps its filter and scroll position while a task's panel comes and goes. */
export default function TasksLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <TaskList />
      {children}
    </>
  );
}
