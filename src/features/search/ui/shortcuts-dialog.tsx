"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Modal } from "@/components/dialogs/modal";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { DESTINATIONS } from "@/features/search/ui/destinations";
import { useModifierName } from "@/features/search/ui/use-modifier-name";

function Shortcuts({ heading, children }: { heading: string; children: ReactNode }): ReactNode {
  return (
    <section className="not-last:mb-5 break-inside-avoid">
      <h3 className="mb-1 text-muted-foreground text-xs">{heading}</h3>
      <dl>{children}</dl>
    </section>
  );
}

/** Several `keys` are pressed one after the other. */
function Shortcut({ label, keys }: { label: string; keys: string[] }): ReactNode {
  const t = useTranslations("search.shortcuts");
  return (
    <div className="flex min-h-7 items-center justify-between gap-4">
      <dt>{label}</dt>
      <dd className="flex shrink-0 items-center gap-1.5 text-xs">
        {keys.map((key, index) => (
          <span key={key} className="contents">
            {index > 0 && <span className="text-muted-foreground">{t("then")}</span>}
            <kbd className="min-w-5 rounded-sm border bg-muted px-1 text-center font-sans leading-4.5">{key}</kbd>
          </span>
        ))}
      </dd>
    </div>
  );
}

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useTranslations("search");
  const shared = useTranslations();
  const { may } = useWorkspace();
  const modifier = useModifierName();
  return (
    <Modal title={t("shortcuts.title")} className="sm:top-[14dvh] sm:max-h-[72dvh] sm:max-w-2xl" onClose={onClose}>
      <div className="overflow-y-auto px-5 py-4">
        <div className="gap-10 sm:columns-2">
          <Shortcuts heading={t("shortcuts.anywhere")}>
            <Shortcut label={t("title")} keys={[`${modifier} K`]} />
            {may("task:create") && <Shortcut label={shared("tasks.actions.new")} keys={["C"]} />}
            <Shortcut label={t("shortcuts.title")} keys={["?"]} />
          </Shortcuts>
          <Shortcuts heading={t("shortcuts.lists")}>
            <Shortcut label={t("shortcuts.filter")} keys={["/"]} />
            <Shortcut label={t("shortcuts.next")} keys={["J"]} />
            <Shortcut label={t("shortcuts.previous")} keys={["K"]} />
            <Shortcut label={t("shortcuts.openRow")} keys={["Enter"]} />
            {may("task:pause") && <Shortcut label={t("shortcuts.select")} keys={["X"]} />}
            <Shortcut label={t("shortcuts.toggleRead")} keys={["U"]} />
            <Shortcut label={t("shortcuts.close")} keys={["Esc"]} />
          </Shortcuts>
          <Shortcuts heading={t("groups.pages")}>
            {DESTINATIONS.map(({ section, key }) => (
              <Shortcut key={section} label={shared(`shell.sections.${section}`)} keys={["G", key.toUpperCase()]} />
            ))}
          </Shortcuts>
        </div>
      </div>
    </Modal>
  );
}
