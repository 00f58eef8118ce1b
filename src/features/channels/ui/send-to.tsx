"use client";

import { PlusIcon, XIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { DestinationPicker } from "@/features/channels/ui/destination-picker";
import { useChannels, useRecipients } from "@/features/channels/ui/use-channels";
import type { Destination } from "@/lib/destination";
import type { Problem } from "@/lib/trpc";
import { cn } from "@/lib/utils";

type Sharing = {
  /** The conversation of the chat in which the task runs, if it does. */
  sharedConversationId: string | null;
  onShare: (conversationId: string | null) => void;
};

type SendToProps = Sharing & {
  value: Destination[];
  onChange: (value: Destination[]) => void;
  problem?: Problem | null;
  className?: string;
};

const ASIDE =
  "touch-area relative flex items-center gap-1 rounded-sm text-muted-foreground text-xs hover:text-foreground";

/** Where a task's results go. With no destination they stay in the web app. */
export function SendTo({ value, onChange, problem, className, ...sharing }: SendToProps): ReactNode {
  const t = useTranslations("channels.sendTo");
  const { pathTo } = useWorkspace();
  const id = useId();
  const channels = useChannels();
  const another = channels?.find((channel) => channel.addressed || value.every((to) => to.channelId !== channel.id));
  const [field, faultyPlace = "0"] = problem?.field?.split(".") ?? [];
  const rows = value.length > 0 ? value : [null];

  return (
    <div className={cn("flex min-w-0 flex-col gap-1.5", className)}>
      <div className="flex items-end justify-between gap-3">
        <Label htmlFor={id}>{t("label")}</Label>
        {channels?.length === 0 && (
          // In a new tab, so that the task being written is not lost.
          <Link href={pathTo("settings", "channels")} target="_blank" className={ASIDE}>
            {t("setUp")}
          </Link>
        )}
        {another && value.length > 0 && (
          <button type="button" className={ASIDE} onClick={() => onChange([...value, { channelId: another.id }])}>
            <PlusIcon className="size-3" />
            {t("add")}
          </button>
        )}
      </div>
      {rows.map((destination, place) => (
        <Row
          // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place, and holds no state
          key={place}
          id={place === 0 ? id : undefined}
          value={destination}
          isOnly={rows.length === 1}
          error={field === "deliverTo" && Number(faultyPlace) === place ? problem?.message : undefined}
          onChange={(next) => onChange(value.toSpliced(place, 1, ...(next ? [next] : [])))}
          {...sharing}
        />
      ))}
      {value.length > 0 && <p className="text-muted-foreground text-xs">{t("consoleHint")}</p>}
    </div>
  );
}

type RowProps = Sharing & {
  id?: string;
  value: Destination | null;
  isOnly: boolean;
  error?: string;
  onChange: (value: Destination | null) => void;
};

function Row({ value, isOnly, onChange, sharedConversationId, onShare, ...picker }: RowProps): ReactNode {
  const t = useTranslations("channels.sendTo");
  const switchId = useId();
  const channel = useChannels()?.find(({ id }) => id === value?.channelId);
  const conversationId = useRecipients(channel).chats.find(({ id }) => id === value?.chatId)?.conversationId;
  const isShared = Boolean(conversationId) && conversationId === sharedConversationId;

  function change(next: Destination | null): void {
    onChange(next);
    if (isShared && next?.chatId !== value?.chatId) onShare(null);
  }

  const remove = (
    <Button variant="ghost" size="icon-sm" aria-label={t("remove")} onClick={() => change(null)}>
      <XIcon />
    </Button>
  );
  return (
    <div className={cn("grid gap-3", channel?.addressed && "rounded-lg border bg-muted/30 p-2.5")}>
      <DestinationPicker
        {...picker}
        value={value}
        onChange={change}
        noneLabel={isOnly ? t("console") : undefined}
        action={!isOnly && remove}
      />
      {conversationId && (
        <div className="flex items-start gap-2.5">
          <Switch id={switchId} checked={isShared} onCheckedChange={(on) => onShare(on ? conversationId : null)} />
          <div className="grid gap-1">
            <Label htmlFor={switchId}>{t("share")}</Label>
            <p className="text-muted-foreground text-xs">{t(isShared ? "shareOn" : "shareOff")}</p>
          </div>
        </div>
      )}
    </div>
  );
}
