import { useMutation } from "@tanstack/react-query";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TaskStatus, TaskView } from "@/features/tasks/schema";
import { useTaskAction } from "@/features/tasks/ui/actions/task-actions";
import { useErrorToast, useProblem, useTRPCClient } from "@/lib/trpc";

export type TaskSwitch = { status: TaskStatus; available: boolean; toggle: () => void };

/** Pause and resume. The wanted status shows while the request is out, so a failure rolls back by itself. */
export function useTaskSwitch(task: TaskView): TaskSwitch {
  const { id, status: saved, owner } = task;
  const begin = useTaskAction();
  const problemOf = useProblem();
  const showError = useErrorToast();
  const client = useTRPCClient();
  const { may } = useWorkspace();
  const change = useMutation({
    mutationFn: (wanted: TaskStatus) => client.tasks[wanted === "active" ? "resume" : "pause"].mutate({ id }),
    // One at a time, so that the last click wins.
    scope: { id },
    onError: (error) => (problemOf(error).field === "runNow" ? begin({ kind: "lapsed", task }) : showError(error)),
  });
  const status = change.isPending ? change.variables : saved;
  return {
    status,
    available: status !== "completed" && may(status === "paused" ? "task:edit" : "task:pause", owner.id),
    toggle: () => change.mutate(status === "active" ? "paused" : "active"),
  };
}
