"use client";

import { createContext, type ReactNode, use, useMemo } from "react";
import { can, type Permission, type Role } from "@/access/roles";
import { type Section, workspacePath } from "@/lib/paths";

type Workspace = {
  slug: string;
  userId: string;
  /** Whether the viewer may do this to something of `ownerId`'s, by default their own. */
  may: (permission: Permission, ownerId?: string) => boolean;
  pathTo: (section: Section, id?: string) => string;
};

const WorkspaceContext = createContext<Workspace | null>(null);

type WorkspaceProviderProps = { slug: string; userId: string; role: Role; children: ReactNode };

export function WorkspaceProvider({ slug, userId, role, children }: WorkspaceProviderProps): ReactNode {
  const workspace = useMemo<Workspace>(
    () => ({
      slug,
      userId,
      may: (permission, ownerId) => can({ userId, role }, permission, ownerId),
      pathTo: (section, id) => workspacePath(slug, section, id),
    }),
    [slug, userId, role],
  );
  return <WorkspaceContext value={workspace}>{children}</WorkspaceContext>;
}

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("useWorkspace needs a WorkspaceProvider above it.");
  return workspace;
}
