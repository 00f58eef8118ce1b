"use client";

import { useMutation } from "@tanstack/react-query";
import { MailIcon, MailOpenIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "@/components/ui/button";
import type { InboxItemView } from "@/features/inbox/schema";
import { useTRPCClient } from "@/lib/trpc";

export function useToggleRead(): (item: InboxItemView) => void {
  const { inbox } = useTRPCClient();
  return useMutation({
    mutationFn: ({ id, readAt }: InboxItemView) => (readAt ? inbox.markUnread : inbox.markRead).mutate({ id }),
  }).mutate;
}

export function ReadToggle({ item, ...props }: ButtonProps & { item: InboxItemView }): ReactNode {
  const t = useTranslations("inbox");
  const toggle = useToggleRead();
  const label = t(item.readAt ? "markUnread" : "markRead");
  return (
    <Button variant="ghost" size="icon-sm" aria-label={label} title={label} onClick={() => toggle(item)} {...props}>
      {item.readAt ? <MailIcon /> : <MailOpenIcon />}
    </Button>
  );
}
