"use client";

import { useQuery } from "@tanstack/react-query";
import { PlusIcon, SendIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { EmptyState } from "@/components/empty-state";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import type { ChannelKind } from "@/features/channels/schema";
import { ChannelDialog } from "@/features/channels/ui/channel-dialog";
import { ChannelRow } from "@/features/channels/ui/channel-row";
import { KindPicker } from "@/features/channels/ui/kind-picker";
import { POLL_MS, useTRPC } from "@/lib/trpc";

export function ChannelList(): ReactNode {
  const t = useTranslations("channels");
  const trpc = useTRPC();
  const query = useQuery(trpc.channels.list.queryOptions({ limit: 1000 }, { refetchInterval: POLL_MS }));
  const kinds = useQuery(trpc.channels.kinds.queryOptions()).data ?? [];
  const [adding, setAdding] = useState<ChannelKind | "choosing" | null>(null);
  const channels = query.data?.items.toReversed();

  const add = (
    <Button onClick={() => setAdding("choosing")}>
      <PlusIcon />
      {t("add")}
    </Button>
  );
  return (
    <SettingsSection title={t("title")} description={t("description")} action={kinds.length > 0 && add}>
      {!channels && <QueryFallback query={query} />}
      {channels?.length === 0 && (
        <div className="rounded-lg border border-dashed">
          <EmptyState icon={SendIcon} title={t("empty")} description={t("emptyDescription")} />
        </div>
      )}
      {channels && channels.length > 0 && (
        <ul aria-label={t("title")} className="divide-y rounded-lg border">
          {channels.map((channel) => (
            <ChannelRow key={channel.id} channel={channel} kind={kinds.find(({ kind }) => kind === channel.kind)} />
          ))}
        </ul>
      )}
      {adding === "choosing" && <KindPicker kinds={kinds} onChoose={setAdding} onClose={() => setAdding(null)} />}
      {adding && adding !== "choosing" && <ChannelDialog kind={adding} onClose={() => setAdding(null)} />}
    </SettingsSection>
  );
}
