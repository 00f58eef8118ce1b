"use client";

import { RotateCcwIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Button } from "@/components/ui/button";
import type { MessageView } from "@/features/conversations/schema";
import { writesBehind } from "@/features/conversations/transcript";
import { useSend } from "@/features/conversations/ui/chat/use-send";
import { StepCard } from "@/features/runs/ui/step-card";
import { useErrorToast } from "@/lib/trpc";

type RetryButtonProps = { conversationId: string; prompt: MessageView; messages: MessageView[] };

/** Sends the last message again. It asks first if that could do something twice. */
export function RetryButton({ conversationId: id, prompt, messages }: RetryButtonProps): ReactNode {
  const t = useTranslations("conversations");
  const sending = useSend(id, useErrorToast());
  const [isAsking, setAsking] = useState(false);
  const writes = writesBehind(prompt, messages);
  const retry = (): void => sending.mutate({ id, text: prompt.text, attachments: prompt.attachments });
  return (
    <>
      <Button
        variant="ghost"
        size="sm"
        className="-mt-3 -ml-2 w-fit"
        disabled={sending.isPending}
        onClick={() => (writes.length > 0 ? setAsking(true) : retry())}
      >
        <RotateCcwIcon />
        {t("retry")}
      </Button>
      {isAsking && (
        <ConfirmDialog
          title={t("repeat.title")}
          description={t("repeat.description", { count: writes.length })}
          confirmLabel={t("repeat.confirm")}
          onConfirm={retry}
          onClose={() => setAsking(false)}
        >
          <ul aria-label={t("toolCalls")} className="max-h-64 min-w-0 space-y-1.5 overflow-y-auto">
            {writes.map((call) => (
              <li key={`${call.runId}/${call.index}`}>
                <StepCard runId={call.runId} step={{ ...call, kind: "tool" }} />
              </li>
            ))}
          </ul>
        </ConfirmDialog>
      )}
    </>
  );
}
