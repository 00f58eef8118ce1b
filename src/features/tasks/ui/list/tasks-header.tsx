"use client";

import { CalendarDaysIcon, LayoutTemplateIcon, ListIcon, PlusIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Kbd } from "@/components/kbd";
import { PageHeader } from "@/components/shell/app-shell";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { useTaskAction } from "@/features/tasks/ui/actions/task-actions";
import { useShortcut } from "@/lib/hooks/use-shortcut";

const VIEWS = [
  { name: "list", section: "tasks", Icon: ListIcon },
  { name: "calendar", section: "calendar", Icon: CalendarDaysIcon },
] as const;

type TasksHeaderProps = { view: (typeof VIEWS)[number]["name"] };

function ViewSwitch({ view }: TasksHeaderProps): ReactNode {
  const t = useTranslations("tasks.views");
  const { pathTo } = useWorkspace();
  return (
    <nav aria-label={t("label")} className="flex shrink-0 gap-0.5 rounded-lg bg-accent p-0.5">
      {VIEWS.map(({ name, section, Icon }) => (
        <Link
          key={name}
          href={pathTo(section)}
          prefetch={false}
          aria-current={name === view ? "page" : undefined}
          className="touch-size flex h-6 items-center gap-1.5 rounded-md px-2 font-medium text-muted-foreground transition-colors hover:text-foreground aria-[current]:bg-background aria-[current]:text-foreground aria-[current]:shadow-sm dark:aria-[current]:bg-input"
        >
          <Icon className="size-3.5" />
          <span className="@max-2xl:sr-only">{t(name)}</span>
        </Link>
      ))}
    </nav>
  );
}

/** The top bar that the list and the calendar share. */
export function TasksHeader({ view }: TasksHeaderProps): ReactNode {
  const t = useTranslations();
  const begin = useTaskAction();
  const mayCreate = useWorkspace().may("task:create");

  function create(): void {
    if (mayCreate) begin({ kind: "new" });
  }
  useShortcut("c", create);

  return (
    <div className="@container shrink-0">
      <PageHeader title={t("shell.sections.tasks")}>
        <ViewSwitch view={view} />
        {mayCreate && (
          <>
            <Button variant="outline" size="sm" className="@max-xl:px-1.5" onClick={() => begin({ kind: "templates" })}>
              <LayoutTemplateIcon />
              <span className="@max-xl:sr-only">{t("tasks.actions.fromTemplate")}</span>
            </Button>
            <Button size="sm" className="@max-md:px-1.75" aria-keyshortcuts="c" onClick={create}>
              <PlusIcon />
              <span className="@max-md:sr-only">{t("tasks.actions.new")}</span>
              <Kbd className="-mr-1 ml-0.5 @max-md:hidden">C</Kbd>
            </Button>
          </>
        )}
      </PageHeader>
    </div>
  );
}
