"use client";

import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useTRPC } from "@/lib/trpc";

export function ConversationTitle({ id }: { id: string }): ReactNode {
  const t = useTranslations("conversations");
  const trpc = useTRPC();
  const { data, error } = useQuery(trpc.conversations.get.queryOptions({ id }));
  if (data) return data.title ?? t("untitled");
  return error ? t("gone.title") : null;
}
