"use client";

import Link from "next/link";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { AgentName } from "@/features/agents/ui/agent-picker";
import { SendToSummary } from "@/features/channels/ui/send-to-summary";
import type { Target, TaskSettings } from "@/features/tasks/schema";
import { ConversationTitle } from "@/features/tasks/ui/conversation-title";
import { TaskSchedule } from "@/features/tasks/ui/task-parts";
import { TopicName } from "@/features/tasks/ui/topic-picker";
import { useDuration } from "@/lib/hooks/use-duration";

function TargetText({ target }: { target: Target }): ReactNode {
  const t = useTranslations("tasks.target");
  const { pathTo } = useWorkspace();
  const link = (href: string, text: ReactNode): ReactNode => (
    <Link href={href} prefetch={false} className="text-primary underline underline-offset-4 decoration-primary/30">
      {text}
    </Link>
  );

  if (target.mode === "new") {
    const { topicId } = target;
    if (!topicId) return t(topicId === null ? "inHiddenTopic" : "new");
    return t.rich("inTopic", { topic: () => link(pathTo("topics", topicId), <TopicName id={topicId} />) });
  }
  if (!target.conversationId) return t(target.mode === "fixed" ? "unavailable" : "hiddenChat");
  const href = pathTo("conversations", target.conversationId);
  if (target.mode === "fixed") return link(href, <ConversationTitle id={target.conversationId} />);
  return link(href, target.chatName ? t("inChat", { chat: target.chatName }) : t("channel"));
}

/** One of a task's settings in words. */
export function SettingText({ field, settings }: { field: keyof TaskSettings; settings: TaskSettings }): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const duration = useDuration();
  const { precheck, success, budget } = settings;
  const none = t("tasks.safeguards.none");

  switch (field) {
    case "name":
    case "prompt":
      return settings[field];
    case "type":
      return t(`tasks.type.${settings.type}`);
    case "schedule":
      return <TaskSchedule schedule={settings.schedule} />;
    case "agentId":
      return <AgentName id={settings.agentId} />;
    case "target":
      return <TargetText target={settings.target} />;
    case "deliverTo":
      return <SendToSummary value={settings.deliverTo} />;
    case "saveToInbox":
      return t(settings.saveToInbox ? "tasks.inbox.on" : "tasks.inbox.off");
    case "graceSeconds":
    case "timeoutSeconds":
      return duration(settings[field]);
    case "maxConcurrency":
    case "maxRunTokens":
      return settings[field] === null ? none : format.number(settings[field]);
    case "quiet":
      return t(settings.quiet ? "tasks.safeguards.quiet.on" : "tasks.safeguards.quiet.off");
    case "precheck":
      return precheck ? t("tasks.safeguards.precheck.text", precheck) : none;
    case "success": {
      const calls = success?.tools && t("tasks.safeguards.success.calls", { tools: format.list(success.tools) });
      return [success?.sentence, calls].filter(Boolean).join(" · ") || none;
    }
    case "budget": {
      if (!budget) return none;
      const tokens = budget.tokens && t("tasks.safeguards.budget.tokens", { tokens: budget.tokens });
      const usd = budget.usd && format.number(budget.usd, { style: "currency", currency: "USD" });
      return t("tasks.safeguards.budget.text", {
        caps: format.list([tokens || [], usd || []].flat()),
        period: budget.period,
      });
    }
  }
}
