"use client";

import { useMutation } from "@tanstack/react-query";
import { BanIcon, CircleCheckIcon, KeyRoundIcon, LayersIcon, Trash2Icon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { SecretDialog } from "@/components/dialogs/secret-dialog";
import { MoreMenu } from "@/components/menus/more-menu";
import { DropdownMenuItem, DropdownMenuSeparator } from "@/components/ui/dropdown-menu";
import { useTRPCClient } from "@/lib/trpc";
import type { OwnedWorkspace, UserView } from "../schema";

type OpenDialog =
  { kind: "link"; link: string; hours: number } | { kind: "disable" } | { kind: "delete"; owned: OwnedWorkspace[] };

export function UserActions({ user, isSignUpOpen }: { user: UserView; isSignUpOpen: boolean }): ReactNode {
  const t = useTranslations("admin.users");
  const { id, name, email, isInstanceAdmin, isDisabled, mayCreateWorkspaces } = user;
  const { admin } = useTRPCClient();
  const [dialog, setDialog] = useState<OpenDialog>();
  const close = (): void => setDialog(undefined);
  const { mutate: act, isPending } = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });

  const makeLink = async (): Promise<void> =>
    setDialog({ kind: "link", ...(await admin.createResetLink.mutate({ id })) });
  const askToDelete = async (): Promise<void> =>
    setDialog({ kind: "delete", owned: await admin.ownedWorkspaces.query({ id }) });

  return (
    <>
      <MoreMenu size="icon" label={t("actions", { email })} aria-busy={isPending}>
        {isDisabled ? (
          <DropdownMenuItem onSelect={() => act(() => admin.enableAccount.mutate({ id }))}>
            <CircleCheckIcon />
            {t("enable")}
          </DropdownMenuItem>
        ) : (
          <DropdownMenuItem onSelect={() => act(makeLink)}>
            <KeyRoundIcon />
            {t("reset")}
          </DropdownMenuItem>
        )}
        {!isInstanceAdmin && !isDisabled && !isSignUpOpen && (
          <DropdownMenuItem
            onSelect={() => act(() => admin.allowWorkspaces.mutate({ id, allowed: !mayCreateWorkspaces }))}
          >
            <LayersIcon />
            {t(mayCreateWorkspaces ? "forbid" : "allow")}
          </DropdownMenuItem>
        )}
        {!isInstanceAdmin && (
          <>
            <DropdownMenuSeparator />
            {!isDisabled && (
              <DropdownMenuItem onSelect={() => setDialog({ kind: "disable" })}>
                <BanIcon />
                {t("disable.action")}
              </DropdownMenuItem>
            )}
            <DropdownMenuItem className="text-destructive" onSelect={() => act(askToDelete)}>
              <Trash2Icon className="text-destructive" />
              {t("delete.action")}
            </DropdownMenuItem>
          </>
        )}
      </MoreMenu>
      {dialog?.kind === "link" && (
        <SecretDialog
          title={t("link")}
          description={t("linkDescription", { email, hours: dialog.hours })}
          label={t("link")}
          secret={new URL(dialog.link, window.location.origin).href}
          onClose={close}
        />
      )}
      {dialog?.kind === "disable" && (
        <ConfirmDialog
          destructive
          title={t("disable.title", { name })}
          description={t("disable.description", { email })}
          confirmLabel={t("disable.action")}
          onConfirm={() => act(() => admin.disableAccount.mutate({ id }))}
          onClose={close}
        />
      )}
      {dialog?.kind === "delete" && (
        <ConfirmDialog
          destructive
          title={t("delete.title", { name })}
          description={t("delete.description", { email })}
          confirmLabel={t("delete.action")}
          onConfirm={() =>
            act(() => admin.deleteAccount.mutate({ id }).then(() => toast.success(t("delete.done", { email }))))
          }
          onClose={close}
        >
          {dialog.owned.length > 0 && <OwnedWorkspaces owned={dialog.owned} />}
        </ConfirmDialog>
      )}
    </>
  );
}

function OwnedWorkspaces({ owned }: { owned: OwnedWorkspace[] }): ReactNode {
  const t = useTranslations("admin.users.delete");
  return (
    <ul aria-label={t("owned")} className="mt-3 max-h-48 divide-y overflow-y-auto rounded-lg border">
      {owned.map(({ id, name, successor }) => (
        <li key={id} className="wrap-anywhere px-3 py-2">
          <p className="font-medium">{name}</p>
          <p className={successor ? "text-muted-foreground" : "text-destructive"}>
            {successor ? t("passes", { name: successor.name }) : t("goes")}
          </p>
        </li>
      ))}
    </ul>
  );
}
