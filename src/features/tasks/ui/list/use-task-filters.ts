import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { TASK_SORTS, TASK_STATUSES, TASK_TYPES } from "@/features/tasks/options";
import type { ListTasks } from "@/features/tasks/schema";
import { type UrlFilters, useUrlFilters } from "@/lib/hooks/use-url-filters";

type TaskFilters = Pick<ListTasks, "search" | "status" | "type" | "owner" | "sort">;

const TYPING_PAUSE_MS = 150;

/** A value that the list doesn't know is left out, so that an old or mistyped link still shows tasks. */
function readFilters(params: URLSearchParams): TaskFilters {
  const text = (name: string): string | undefined => params.get(name)?.trim() || undefined;
  const oneOf = <Option extends string>(name: string, options: readonly Option[]): Option | undefined =>
    options.find((option) => option.toLowerCase() === text(name)?.toLowerCase());
  return {
    search: text("search"),
    status: oneOf("status", TASK_STATUSES),
    type: oneOf("type", TASK_TYPES),
    owner: text("owner")?.toLowerCase(),
    sort: oneOf("sort", TASK_SORTS),
  };
}

export function useTaskFilters(): UrlFilters<TaskFilters> {
  return useUrlFilters(readFilters);
}

/** The address of the list, or of a task's panel beside it, with the filters kept. */
export function useTasksPath(taskId?: string): string {
  return useWorkspace().pathTo("tasks", taskId) + useTaskFilters().search;
}

/** The search box's text. It goes to the address once typing pauses, and follows when a link changes that. */
export function useSearchText({ filters, change }: UrlFilters<TaskFilters>): [string, (text: string) => void] {
  const { search = "" } = filters;
  const [text, setText] = useState(search);
  const sent = useRef(search);

  const send = useEffectEvent((term: string) => {
    if (term === sent.current) return;
    sent.current = term;
    change({ search: term });
  });
  useEffect(() => {
    const timer = setTimeout(() => send(text.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  useEffect(() => {
    // A render can lag behind the address, and must not undo what has been typed since.
    const isCurrent = search === (readFilters(new URLSearchParams(location.search)).search ?? "");
    if (!isCurrent || search === sent.current) return;
    sent.current = search;
    setText(search);
  }, [search]);

  return [text, setText];
}
