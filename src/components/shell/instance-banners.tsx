"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Notice } from "@/components/notice";
import { workspacePath } from "@/lib/paths";
import { errorCode, useTRPC } from "@/lib/trpc";

const POLL_MS = 5000;
const LINK_CLASSES = "text-foreground underline underline-offset-2";

const TAGS = {
  b: (text: ReactNode) => <strong className="font-medium text-foreground">{text}</strong>,
  code: (text: ReactNode) => <code className="text-foreground text-xs">{text}</code>,
  // In a new tab, so that anything half typed in this one survives.
  link: (text: ReactNode) => (
    <a href="/sign-in" target="_blank" rel="noopener" className={LINK_CLASSES}>
      {text}
    </a>
  ),
};

type BannerKind = "noModel" | "noModelAskAdmin" | "engineStopped" | "unreachable" | "signedOut";

function Banner({ kind }: { kind: BannerKind }): ReactNode {
  const t = useTranslations("shell.banners");
  const { workspace } = useParams<{ workspace: string }>();
  const models = (text: ReactNode): ReactNode => (
    <Link href={workspacePath(workspace, "settings", "models")} prefetch={false} className={LINK_CLASSES}>
      {text}
    </Link>
  );
  return (
    <Notice
      tone={kind.startsWith("noModel") ? "warning" : "error"}
      className="rounded-none border-x-0 border-t-0 px-4 text-muted-foreground"
    >
      {t.rich(kind, { ...TAGS, models })}
    </Notice>
  );
}

export function InstanceBanners(): ReactNode {
  const trpc = useTRPC();
  const { data: status, error } = useQuery(trpc.instance.status.queryOptions(undefined, { refetchInterval: POLL_MS }));
  const { data: models } = useQuery(trpc.agents.models.status.queryOptions());
  if (error) return <Banner kind={errorCode(error) === "UNAUTHORIZED" ? "signedOut" : "unreachable"} />;
  if (!status) return null;
  return (
    <>
      {!status.engineTicking && <Banner kind="engineStopped" />}
      {models?.modelSet === false && <Banner kind={models.mayManage ? "noModel" : "noModelAskAdmin"} />}
    </>
  );
}
