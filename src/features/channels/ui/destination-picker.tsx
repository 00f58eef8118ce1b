"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { OptionSelect } from "@/components/form/option-select";
import { AddressFields } from "@/features/channels/ui/address-fields";
import { useChannels } from "@/features/channels/ui/use-channels";
import type { Destination } from "@/lib/destination";

type DestinationPickerProps = {
  /** The channel control's id, for a label. Without one it is named "Channel". */
  id?: string;
  value: Destination | null;
  onChange: (value: Destination | null) => void;
  /** What null is called. Left out, it can't be chosen. */
  noneLabel?: string;
  error?: string;
  /** Sits beside the channel. */
  action?: ReactNode;
};

/** One channel and, where it needs one, a chat or a user in it. */
export function DestinationPicker({
  id,
  value,
  onChange,
  noneLabel,
  error,
  action,
}: DestinationPickerProps): ReactNode {
  const t = useTranslations("channels.sendTo");
  const channels = useChannels();
  const channel = channels?.find((known) => known.id === value?.channelId);
  const options = [
    ...(noneLabel ? [{ id: null, name: noneLabel }] : []),
    ...(value && channels && !channel ? [{ id: value.channelId, name: t("gone") }] : []),
    ...(channels ?? []).map((known) => ({
      id: known.id,
      name: known.name === known.kindName ? known.name : `${known.name} · ${known.kindName}`,
    })),
  ];
  const channelError = channel?.addressed ? undefined : error;
  return (
    <div className="grid min-w-0 gap-2">
      <div className="flex min-w-0 items-center gap-1">
        <OptionSelect
          id={id}
          aria-label={id ? undefined : t("channel")}
          aria-invalid={Boolean(channelError)}
          className="min-w-0 flex-1"
          options={options}
          value={value?.channelId ?? null}
          onChange={(channelId) => onChange(channelId ? { channelId } : null)}
        />
        {action}
      </div>
      {channelError && (
        <p role="alert" className="text-destructive text-xs">
          {channelError}
        </p>
      )}
      {value && channel?.addressed && (
        <AddressFields
          channel={channel}
          value={value}
          error={error}
          onChange={(address) => onChange({ channelId: channel.id, ...address })}
        />
      )}
    </div>
  );
}
