import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentViewer } from "@/api/session";
import { ApiProvider } from "@/components/api-provider";
import { AppShell } from "@/components/shell/app-shell";
import { Sidebar } from "@/components/shell/sidebar";
import { LiveUpdates } from "@/components/workspace/live-updates";
import { WorkspaceProvider } from "@/components/workspace/workspace-context";
import { AccountMenu } from "@/features/accounts/ui/account-menu";
import { ViewerZone } from "@/features/accounts/ui/viewer-zone";
import { UnreadBadge } from "@/features/inbox/ui/unread-badge";
import { PaletteButton, PaletteProvider } from "@/features/search/ui/palette";
import { TaskActionsProvider } from "@/features/tasks/ui/actions/task-actions";
import { isFormerMember } from "@/features/team/server/former-members";
import { WorkspaceSwitcher } from "@/features/team/ui/workspace-switcher";

export const dynamic = "force-dynamic";

type Props = { params: Promise<{ workspace: string }>; children: ReactNode };

export default async function WorkspaceLayout({ params, children }: Props): Promise<ReactNode> {
  const { workspace: slug } = await params;
  const viewer = await currentViewer();
  if (!viewer) redirect(`/sign-in?${new URLSearchParams({ next: (await headers()).get("x-path") ?? "/" })}`);
  const workspace = viewer.workspaces.find((candidate) => candidate.slug === slug);
  if (!workspace && (await isFormerMember(viewer.userId, slug))) redirect("/?departed");
  if (!workspace) notFound();

  const sidebar = (
    <Sidebar
      slug={slug}
      header={
        <WorkspaceSwitcher current={workspace} workspaces={viewer.workspaces} mayCreate={viewer.mayCreateWorkspaces} />
      }
      search={<PaletteButton />}
      unread={<UnreadBadge />}
      footer={<AccountMenu name={viewer.name} email={viewer.email} />}
    />
  );
  return (
    <ApiProvider key={`${slug} ${viewer.userId}`} workspace={slug} userId={viewer.userId}>
      <WorkspaceProvider slug={slug} userId={viewer.userId} role={workspace.role}>
        <ViewerZone timezone={viewer.timezone}>
          <LiveUpdates slug={slug} name={workspace.name} role={workspace.role} />
          <TaskActionsProvider>
            <PaletteProvider workspaces={viewer.workspaces} isInstanceAdmin={viewer.isInstanceAdmin}>
              <AppShell sidebar={sidebar}>{children}</AppShell>
            </PaletteProvider>
          </TaskActionsProvider>
        </ViewerZone>
      </WorkspaceProvider>
    </ApiProvider>
  );
}
