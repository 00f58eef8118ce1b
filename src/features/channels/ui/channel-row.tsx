"use client";

import { CircleAlertIcon, PencilIcon, Trash2Icon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CopyField } from "@/components/form/copy-field";
import { useDateTime } from "@/components/time";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import type { ChannelKind, ChannelView } from "@/features/channels/schema";
import { ChannelDialog } from "@/features/channels/ui/channel-dialog";
import { DeleteDialog } from "@/features/channels/ui/delete-dialog";
import { KindIcon } from "@/features/channels/ui/kind-icon";
import { TestButton } from "@/features/channels/ui/test-button";
import { cn } from "@/lib/utils";

const DOTS = { connecting: "bg-warning", connected: "bg-success", failed: "bg-destructive" };

/** `kind` is missing for a kind that the viewer could not add. */
export function ChannelRow({ channel, kind }: { channel: ChannelView; kind?: ChannelKind }): ReactNode {
  const t = useTranslations("channels");
  const dateTime = useDateTime();
  const [open, setOpen] = useState<"edit" | "delete" | null>(null);
  const { name, kindName, shared, connection, setup } = channel;
  const close = (): void => setOpen(null);
  return (
    <li className="space-y-2 p-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <KindIcon kind={channel.kind} twoWay={channel.twoWay} />
        <div className="min-w-0 flex-1 basis-48">
          <div className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            {connection && (
              <Badge>
                <span className={cn("size-1.5 rounded-full", DOTS[connection.state])} />
                {t(`connection.${connection.state}`)}
              </Badge>
            )}
          </div>
          <p className="truncate text-muted-foreground text-xs">
            {kindName} · {t(shared ? "shared" : "own")}
          </p>
        </div>
        {setup && (
          <div className="flex items-center gap-1 max-sm:ml-11">
            <TestButton channel={channel} />
            {kind && (
              <Button
                variant="ghost"
                size="icon-sm"
                aria-label={t("editNamed", { name })}
                onClick={() => setOpen("edit")}
              >
                <PencilIcon />
              </Button>
            )}
            <Button
              variant="ghost"
              size="icon-sm"
              aria-label={t("delete.named", { name })}
              onClick={() => setOpen("delete")}
            >
              <Trash2Icon />
            </Button>
          </div>
        )}
      </div>
      {connection?.error && <Fault>{connection.error}</Fault>}
      {setup?.lastError && setup.lastErrorAt && (
        <Fault>{t("lastError", { time: dateTime(setup.lastErrorAt), detail: setup.lastError })}</Fault>
      )}
      {setup?.eventsUrl && (
        <div className="space-y-1.5 sm:pl-11">
          <CopyField label={t("events")} value={new URL(setup.eventsUrl, location.origin).href} />
          <p className="text-muted-foreground text-xs">{t("eventsHint")}</p>
        </div>
      )}
      {open === "edit" && kind && <ChannelDialog kind={kind} channel={channel} onClose={close} />}
      {open === "delete" && <DeleteDialog channel={channel} onClose={close} />}
    </li>
  );
}

function Fault({ children }: { children: string }): ReactNode {
  return (
    <p className="flex gap-1.5 pl-11 text-muted-foreground text-xs">
      <CircleAlertIcon className="mt-px size-3.5 shrink-0 text-destructive" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}
