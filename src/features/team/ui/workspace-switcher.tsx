"use client";

import { CheckIcon, ChevronsUpDownIcon, PlusIcon, UsersIcon } from "lucide-react";
import dynamic from "next/dynamic";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Logo } from "@/components/logo";
import {
  DropdownMenu,
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuLabel,
  DropdownMenuSeparator,
  DropdownMenuTrigger,
} from "@/components/ui/dropdown-menu";
import type { Viewer } from "@/features/accounts/schema";
import { rememberWorkspace } from "@/features/team/last-workspace";
import { useCreateWorkspace } from "@/features/team/ui/use-create-workspace";
import { workspacePath } from "@/lib/paths";

const NameDialog = dynamic(async () => (await import("@/components/dialogs/name-dialog")).NameDialog, {
  loading: () => null,
});

type Workspace = Viewer["workspaces"][number];

type WorkspaceSwitcherProps = { current: Workspace; workspaces: Workspace[]; mayCreate: boolean };

export function WorkspaceSwitcher({ current, workspaces, mayCreate }: WorkspaceSwitcherProps): ReactNode {
  const t = useTranslations("team");
  const create = useCreateWorkspace();
  const [creating, setCreating] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const remember = (): void => rememberWorkspace(current.slug);
    remember();
    // With several tabs open, the last used is the last looked at.
    window.addEventListener("focus", remember);
    return () => window.removeEventListener("focus", remember);
  }, [current.slug]);

  function stopCreating(): void {
    setCreating(false);
    // The menu item that opened the dialog is gone, so the dialog can't return the focus itself.
    requestAnimationFrame(() => trigger.current?.focus());
  }

  return (
    <>
      <DropdownMenu>
        <DropdownMenuTrigger
          ref={trigger}
          aria-label={t("switcher.label", { name: current.name })}
          className="my-1.5 flex h-9 shrink-0 items-center gap-2 rounded-md px-2 text-left hover:bg-accent aria-expanded:bg-accent"
        >
          <Logo size={20} />
          <span className="flex-1 truncate font-semibold">{current.name}</span>
          <ChevronsUpDownIcon className="size-3.5 shrink-0 text-muted-foreground" />
        </DropdownMenuTrigger>
        <DropdownMenuContent
          align="start"
          className="max-h-(--radix-dropdown-menu-content-available-height) w-68 overflow-y-auto"
        >
          <DropdownMenuLabel>{t("switcher.workspaces")}</DropdownMenuLabel>
          {workspaces.map(({ id, slug, name, role }) => (
            <DropdownMenuItem key={id} asChild>
              <Link href={workspacePath(slug, "home")} prefetch={false} aria-current={id === current.id}>
                <CheckIcon className={id === current.id ? undefined : "invisible"} />
                <span className="flex-1 truncate">{name}</span>
                <span className="text-muted-foreground text-xs">{t(`roles.${role}`)}</span>
              </Link>
            </DropdownMenuItem>
          ))}
          <DropdownMenuSeparator />
          <DropdownMenuItem asChild>
            <Link href={workspacePath(current.slug, "settings", "members")}>
              <UsersIcon />
              {t("switcher.members")}
            </Link>
          </DropdownMenuItem>
          {mayCreate && (
            <DropdownMenuItem onSelect={() => setCreating(true)}>
              <PlusIcon />
              {t("switcher.new")}
            </DropdownMenuItem>
          )}
        </DropdownMenuContent>
      </DropdownMenu>
      {creating && (
        <NameDialog
          title={t("switcher.new")}
          hint={t("create.hint")}
          submitLabel={t("create.submit")}
          save={(name) => create.mutateAsync({ name })}
          onClose={stopCreating}
        />
      )}
    </>
  );
}
