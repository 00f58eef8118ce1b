"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useChannels, useRecipients } from "@/features/channels/ui/use-channels";
import type { Destination } from "@/lib/destination";

/** A task's destinations in words. */
export function SendToSummary({ value }: { value: Destination[] }): ReactNode {
  const t = useTranslations("channels.sendTo");
  if (value.length === 0) return t("console");
  return value.map((to) => <DestinationName key={JSON.stringify(to)} {...to} />);
}

function DestinationName({ channelId, chatId, userId }: Destination): ReactNode {
  const t = useTranslations("channels.sendTo");
  const channels = useChannels();
  const channel = channels?.find(({ id }) => id === channelId);
  const { chats, users } = useRecipients(channel);
  const place = chatId ? chats.find(({ id }) => id === chatId) : users.find(({ id }) => id === userId);
  if (!channels) return null;
  const names = channel ? [channel.name, place?.name ?? chatId ?? userId] : [t("unseen")];
  return <span className="wrap-anywhere block">{names.filter(Boolean).join(" · ")}</span>;
}
