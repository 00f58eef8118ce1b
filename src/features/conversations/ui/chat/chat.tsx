"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { SparklesIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect } from "react";
import { EmptyState } from "@/components/empty-state";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Activity } from "@/features/conversations/schema";
import { layOut } from "@/features/conversations/transcript";
import { Composer } from "@/features/conversations/ui/chat/composer";
import { Draft, QueuedRun, TranscriptEntry, WaitingRun } from "@/features/conversations/ui/chat/messages";
import { RetryButton } from "@/features/conversations/ui/chat/retry-button";
import { Scroller } from "@/features/conversations/ui/chat/scroller";
import { ArchivedNote } from "@/features/conversations/ui/topics/archived-note";
import type { CurrentPlan } from "@/features/plans/schema";
import { PlanCard, PlanRequestCard } from "@/features/plans/ui/plan-card";
import { readReply } from "@/features/plans/wording";
import { itemsOf, PAGED, useTRPC } from "@/lib/trpc";

type ChatProps = {
  id: string;
  archivedTopicId: string | null;
  activity: Activity;
  current?: CurrentPlan;
  onShowPlan: () => void;
};

/** Mounted after the first activity, so that its messages are never older than the revision that they stand for. */
export function Chat({ id, archivedTopicId, activity, current, onShowPlan }: ChatProps): ReactNode {
  const t = useTranslations("conversations");
  const trpc = useTRPC();
  const mayWrite = useWorkspace().may("chat") && !archivedTopicId;
  const query = useInfiniteQuery(trpc.conversations.messages.infiniteQueryOptions({ id }, PAGED));
  const messages = itemsOf(query.data).toReversed();
  // A long run can fill a page with what it said. Its calls and its end come with its prompt.
  const lacksPrompt = messages.some(({ step }) => step !== null) && !messages.some(({ role }) => role === "user");
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (lacksPrompt && hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [lacksPrompt, hasNextPage, isFetching, isError, fetchNextPage]);
  if (!query.data) return <QueryFallback query={query} />;

  // Messages can be a moment ahead of the activity. What they already hold isn't shown twice.
  const queued = activity.queued.filter((run) => !messages.some(({ runId }) => runId === run.id));
  const ofRunning = messages.filter(({ runId }) => runId === activity.running?.id);
  const ended = ofRunning.some(({ role, step, unanswered }) => (role === "assistant" && step === null) || unanswered);
  const running = ended ? null : activity.running;
  const remark = ofRunning.findLast(({ step }) => step !== null);
  const isDraftKept = running !== null && remark?.text.startsWith(running.draft.trim());
  // A task's prompt is not the viewer's to send, and its own Run now does the same job.
  const lastPrompt = messages.findLast(({ role, verbatim }) => role !== "assistant" || verbatim);
  const isIdle = !running && queued.length === 0;
  // Sent again, an "ok" could approve a version that it was not meant for.
  const isVerdict = current && lastPrompt && readReply(lastPrompt.text);
  const isOver = isIdle && !activity.waiting.some((run) => run.id === lastPrompt?.runId);
  const mayRetry = mayWrite && lastPrompt?.role === "user" && !lastPrompt.task && !isVerdict && isOver;
  const empty = messages.length === 0 && queued.length === 0 && !running;

  return (
    <>
      <Scroller topKey={messages[0]?.id}>
        {empty && <EmptyState icon={SparklesIcon} title={t("empty.title")} description={t("empty.description")} />}
        <LoadMore query={query} label={t("older")} />
        {layOut(messages).map((entry) => (
          <TranscriptEntry key={entry.message.id} conversationId={id} entry={entry} />
        ))}
        {mayRetry && <RetryButton conversationId={id} prompt={lastPrompt} messages={messages} />}
        {activity.waiting.map((run) => (
          <WaitingRun key={run.id} run={run} />
        ))}
        {running && <Draft run={isDraftKept ? { ...running, draft: "" } : running} />}
        {/* A task's run shows its own request for approval. */}
        {current?.plan && !activity.waiting.some((run) => run.id === current.run?.id) && (
          <PlanCard plan={current.plan} run={current.run} isAdmin={current.isAdmin} onShow={onShowPlan} />
        )}
        {current?.requestedBy && isIdle && <PlanRequestCard id={id} current={current} />}
        {queued.map((run) => (
          <QueuedRun key={run.id} run={run} />
        ))}
      </Scroller>
      {archivedTopicId && <ArchivedNote topicId={archivedTopicId} />}
      {mayWrite && <Composer conversationId={id} running={running} autoFocus={empty} />}
    </>
  );
}
