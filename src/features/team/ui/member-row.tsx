"use client";

import { useMutation } from "@tanstack/react-query";
import { UserMinusIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { ConfirmButton } from "@/components/dialogs/confirm-button";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Badge } from "@/components/ui/badge";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { GrantableRole } from "@/features/team/options";
import type { MemberView } from "@/features/team/schema";
import { RoleSelect } from "@/features/team/ui/role-select";
import { useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

export function MemberRow({ member }: { member: MemberView }): ReactNode {
  const t = useTranslations("team");
  const { may, userId } = useWorkspace();
  const { name, email, role } = member;
  const [initial] = name;
  const isSelf = member.userId === userId;
  const manages = may("members:manage");

  return (
    <li className="flex items-center gap-3 py-2.5 pr-2 pl-4">
      <span
        aria-hidden
        className="grid size-7 shrink-0 place-items-center rounded-full bg-muted font-medium text-xs uppercase max-sm:hidden"
      >
        {initial}
      </span>
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{name}</span>
          {isSelf && <Badge>{t("members.you")}</Badge>}
          {member.isDisabled && <Badge>{t("members.disabled")}</Badge>}
        </p>
        <p className="truncate text-muted-foreground text-xs">{email}</p>
      </div>
      {manages && role !== "owner" ? (
        <div className="flex shrink-0 items-center gap-1">
          <RoleControl member={member} role={role} isSelf={isSelf} />
          {isSelf ? <span className="size-7" /> : <RemoveButton member={member} />}
        </div>
      ) : (
        <span className={cn("shrink-0 px-2.75 text-muted-foreground", manages && "mr-8 w-24")}>
          {t(`roles.${role}`)}
        </span>
      )}
    </li>
  );
}

/** A closed select chooses by first letter, so a stray “a” would make someone an admin. */
function ignoreLetters(event: KeyboardEvent): void {
  if (/^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey) event.preventDefault();
}

function RoleControl({
  member,
  role,
  isSelf,
}: {
  member: MemberView;
  role: GrantableRole;
  isSelf: boolean;
}): ReactNode {
  const t = useTranslations("team.members");
  const trpc = useTRPC();
  const router = useRouter();
  const { userId, name } = member;
  const select = useRef<HTMLButtonElement>(null);
  const [proposed, setProposed] = useState<GrantableRole | null>(null);
  const change = useMutation(
    trpc.team.changeRole.mutationOptions({
      onSuccess(_, { role }) {
        toast.success(t("roleChanged", { name, role }));
        if (isSelf) router.refresh();
      },
    }),
  );

  function choose(next: GrantableRole): void {
    if (isSelf || next === "viewer") setProposed(next);
    else change.mutate({ userId, role: next });
  }

  function stopProposing(): void {
    setProposed(null);
    // The option that opened the dialog is gone, so the dialog can't return the focus itself.
    requestAnimationFrame(() => select.current?.focus());
  }

  return (
    <>
      <RoleSelect
        ref={select}
        aria-label={t("roleOf", { name })}
        className="w-24"
        value={change.isPending ? change.variables.role : role}
        onChange={choose}
        onKeyDown={ignoreLetters}
      />
      {proposed && (
        <ConfirmDialog
          title={isSelf ? t("stepDownTitle") : t("toViewerTitle", { name })}
          description={isSelf ? t("stepDown", { role: proposed }) : t("toViewer")}
          confirmLabel={t("changeRole")}
          onConfirm={() => change.mutate({ userId, role: proposed })}
          onClose={stopProposing}
        />
      )}
    </>
  );
}

function RemoveButton({ member: { userId, name } }: { member: MemberView }): ReactNode {
  const t = useTranslations("team.members");
  const trpc = useTRPC();
  const remove = useMutation(
    trpc.team.removeMember.mutationOptions({ onSuccess: () => toast.success(t("removed", { name })) }),
  );
  return (
    <ConfirmButton
      variant="ghost"
      size="icon-sm"
      aria-label={t("removeNamed", { name })}
      title={t("remove")}
      dialog={{
        destructive: true,
        title: t("removeTitle", { name }),
        description: t("removeConfirm"),
        confirmLabel: t("remove"),
      }}
      onConfirm={() => remove.mutate({ userId })}
    >
      <UserMinusIcon />
    </ConfirmButton>
  );
}
