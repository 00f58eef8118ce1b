"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Modal } from "@/components/dialogs/modal";
import type { ChannelKind } from "@/features/channels/schema";
import { KindIcon } from "@/features/channels/ui/kind-icon";

type KindPickerProps = { kinds: ChannelKind[]; onChoose: (kind: ChannelKind) => void; onClose: () => void };

export function KindPicker({ kinds, onChoose, onClose }: KindPickerProps): ReactNode {
  const t = useTranslations("channels");
  const groups = (["twoWay", "outbound"] as const)
    .map((group) => ({ group, members: kinds.filter(({ twoWay }) => twoWay === (group === "twoWay")) }))
    .filter(({ members }) => members.length > 0);
  return (
    <Modal title={t("add")} className="sm:max-w-2xl" onClose={onClose}>
      <div className="space-y-5 overflow-y-auto p-5">
        {groups.map(({ group, members }) => (
          <section key={group}>
            <h3 className="font-medium">{t(group)}</h3>
            <p className="text-muted-foreground text-xs">{t(`${group}Hint`)}</p>
            <div className="mt-2.5 grid gap-2 sm:grid-cols-2">
              {members.map((kind) => (
                <button
                  key={kind.kind}
                  type="button"
                  className="flex items-start gap-3 rounded-lg border p-3 text-left hover:bg-accent"
                  onClick={() => onChoose(kind)}
                >
                  <KindIcon kind={kind.kind} twoWay={kind.twoWay} />
                  <span className="min-w-0">
                    <span className="block font-medium">{kind.guide.name}</span>
                    <span className="block text-muted-foreground text-xs">{kind.guide.summary}</span>
                  </span>
                </button>
              ))}
            </div>
          </section>
        ))}
      </div>
    </Modal>
  );
}
