"use client";

import { ChevronsUpDownIcon, LogOutIcon, UserIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import {
  DropdownMenu,
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuLabel,
  DropdownMenuRadioGroup,
  DropdownMenuRadioItem,
  DropdownMenuSeparator,
  DropdownMenuTrigger,
} from "@/components/ui/dropdown-menu";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { signOutAndReload } from "@/features/accounts/ui/sign-out";
import { THEMES } from "@/features/accounts/ui/themes";
import { useErrorToast } from "@/lib/trpc";

export function AccountMenu({ name, email }: { name: string; email: string }): ReactNode {
  const t = useTranslations("shell");
  const { theme, setTheme } = useTheme();
  const showError = useErrorToast();
  const { pathTo } = useWorkspace();
  const [initial] = name;
  return (
    <DropdownMenu>
      <DropdownMenuTrigger className="flex h-9 items-center gap-2 rounded-md px-2 text-left hover:bg-accent aria-expanded:bg-accent">
        <span
          aria-hidden
          className="grid size-5 shrink-0 place-items-center rounded-full bg-input font-medium text-[0.625rem] uppercase"
        >
          {initial}
        </span>
        <span className="flex-1 truncate font-medium">{name}</span>
        <ChevronsUpDownIcon className="size-3.5 shrink-0 text-muted-foreground" />
      </DropdownMenuTrigger>
      <DropdownMenuContent side="top" className="w-(--radix-dropdown-menu-trigger-width)">
        <DropdownMenuLabel>{email}</DropdownMenuLabel>
        <DropdownMenuItem asChild>
          <Link href={pathTo("settings", "profile")}>
            <UserIcon />
            {t("settings.profile")}
          </Link>
        </DropdownMenuItem>
        <DropdownMenuSeparator />
        <DropdownMenuRadioGroup aria-label={t("theme.label")} value={theme} onValueChange={setTheme}>
          {THEMES.map(({ value, Icon }) => (
            <DropdownMenuRadioItem key={value} value={value}>
              <Icon />
              {t(`theme.${value}`)}
            </DropdownMenuRadioItem>
          ))}
        </DropdownMenuRadioGroup>
        <DropdownMenuSeparator />
        <DropdownMenuItem onSelect={() => signOutAndReload().catch(showError)}>
          <LogOutIcon />
          {t("signOut")}
        </DropdownMenuItem>
      </DropdownMenuContent>
    </DropdownMenu>
  );
}
