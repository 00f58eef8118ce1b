"use client";

import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { DeliveryView } from "@/features/channels/schema";
import { useChannelName } from "@/features/channels/ui/delivery-status";
import { useTRPCClient } from "@/lib/trpc";

type Action = "resend" | "sendNow" | "cancel";

function useAction(deliveries: DeliveryView[]): UseMutationResult<unknown, unknown, Action> {
  const client = useTRPCClient();
  return useMutation({
    mutationFn: (action) => Promise.all(deliveries.map(({ id }) => client.channels[action].mutate({ id }))),
  });
}

type ResendButtonProps = ButtonProps & { deliveries: DeliveryView[]; ownerId: string };

/** Resends those of `deliveries` that have ended without arriving. Only the run's owner sees it. */
export function ResendButton({ deliveries, ownerId, children, ...button }: ResendButtonProps): ReactNode {
  const t = useTranslations("channels.delivery");
  const { may } = useWorkspace();
  const unsent = deliveries.filter(({ channelId, status }) => channelId && status !== "sent" && status !== "pending");
  const { mutate, isPending } = useAction(unsent);
  if (unsent.length === 0 || !may("task:run", ownerId)) return null;
  const label = t("resendTo", { name: unsent.map(({ channelName }) => channelName).join(", ") });
  return (
    <Button {...button} aria-label={label} title={label} disabled={isPending} onClick={() => mutate("resend")}>
      {children ?? t("resend")}
    </Button>
  );
}

/** Send now and Cancel, for the run's owner and the admins. */
export function PendingButtons({ delivery, ownerId }: { delivery: DeliveryView; ownerId: string }): ReactNode {
  const t = useTranslations("channels.delivery");
  const { may } = useWorkspace();
  const name = useChannelName()(delivery);
  const { mutate, isPending } = useAction([delivery]);
  if (delivery.status !== "pending" || !may("run:cancel", ownerId)) return null;
  return (
    <div className="flex shrink-0 gap-1.5">
      {(["sendNow", "cancel"] as const).map((action) => (
        <Button
          key={action}
          type="button"
          variant="outline"
          size="sm"
          aria-label={t(`${action}To`, { name })}
          disabled={isPending}
          onClick={() => mutate(action)}
        >
          {t(action)}
        </Button>
      ))}
    </div>
  );
}
