"use client";

import {
  CopyIcon,
  HistoryIcon,
  PauseIcon,
  PencilIcon,
  PlayIcon,
  Trash2Icon,
  UserRoundCheckIcon,
  ZapIcon,
} from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { MoreMenu } from "@/components/menus/more-menu";
import { DropdownMenuItem, DropdownMenuSeparator } from "@/components/ui/dropdown-menu";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TaskView } from "@/features/tasks/schema";
import { useTaskAction } from "@/features/tasks/ui/actions/task-actions";
import type { TaskSwitch } from "@/features/tasks/ui/actions/use-task-switch";
import { useTasksPath } from "@/features/tasks/ui/list/use-task-filters";

export function ToggleLabel({ status }: Pick<TaskSwitch, "status">): ReactNode {
  const t = useTranslations("tasks.actions");
  return (
    <>
      {status === "paused" ? <PlayIcon /> : <PauseIcon />}
      {t(status === "paused" ? "resume" : "pause")}
    </>
  );
}

export function TaskMenu({ task, taskSwitch }: { task: TaskView; taskSwitch: TaskSwitch }): ReactNode {
  const t = useTranslations("tasks.actions");
  const { may } = useWorkspace();
  const panelPath = useTasksPath(task.id);
  const begin = useTaskAction();
  const button = useRef<HTMLButtonElement>(null);

  function open(kind: "edit" | "run" | "duplicate" | "delete" | "takeOver"): void {
    // The dialog gives focus back to whatever had it, and the menu's item will be gone by then.
    button.current?.focus();
    begin({ kind, task });
  }

  return (
    <MoreMenu ref={button} modal={false} className="relative" label={t("menu", { name: task.name })}>
      <DropdownMenuItem asChild>
        <Link href={panelPath} prefetch={false} scroll={false}>
          <HistoryIcon />
          {t("history")}
        </Link>
      </DropdownMenuItem>
      {may("task:takeOver", task.owner.id) ? (
        <DropdownMenuItem onSelect={() => open("takeOver")}>
          <UserRoundCheckIcon />
          {t("takeOver")}
        </DropdownMenuItem>
      ) : (
        <DropdownMenuItem disabled={!may("task:edit", task.owner.id)} onSelect={() => open("edit")}>
          <PencilIcon />
          {t("edit")}
        </DropdownMenuItem>
      )}
      <DropdownMenuItem disabled={!may("task:run", task.owner.id)} onSelect={() => open("run")}>
        <ZapIcon />
        {t("run")}
      </DropdownMenuItem>
      <DropdownMenuItem disabled={!taskSwitch.available} onSelect={taskSwitch.toggle}>
        <ToggleLabel status={taskSwitch.status} />
      </DropdownMenuItem>
      <DropdownMenuItem disabled={!may("task:create")} onSelect={() => open("duplicate")}>
        <CopyIcon />
        {t("duplicate")}
      </DropdownMenuItem>
      <DropdownMenuSeparator />
      <DropdownMenuItem disabled={!may("task:delete", task.owner.id)} onSelect={() => open("delete")}>
        <Trash2Icon />
        {t("delete")}
      </DropdownMenuItem>
    </MoreMenu>
  );
}
