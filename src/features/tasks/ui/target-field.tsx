"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import { ConversationPicker } from "@/features/tasks/ui/conversation-picker";
import { hasLeftTopic } from "@/features/tasks/ui/task-form";
import { TopicPicker } from "@/features/tasks/ui/topic-picker";
import { errorAt, type TaskFormState } from "@/features/tasks/ui/use-task-form";

export function TargetField({ state }: { state: TaskFormState }): ReactNode {
  const t = useTranslations("tasks");
  const { target } = state.form;

  function chooseMode(mode: string): void {
    const saved = state.saved?.target;
    if (saved?.mode === mode) state.change({ target: saved });
    // The server looks for the chat where the task was about to run.
    else if (mode === "channel") state.change({ target: { ...target, mode } });
    else state.change({ target: mode === "new" ? { mode } : { mode: "fixed", conversationId: null } });
  }

  function hint(): string | undefined {
    if (target.mode === "fixed") return t("target.fixedHint");
    if (target.mode === "channel") {
      const chat = "chatName" in target && target.chatName;
      return chat ? t("target.chatHint", { chat }) : t("target.channelHint");
    }
    if (hasLeftTopic(target)) return t("target.topicLeft");
    return target.topicId ? t("target.topicHint") : undefined;
  }

  return (
    <Field label={t("fields.target")} hint={hint()} error={errorAt(state, "target")}>
      {({ id, ...validity }) => (
        <div className="grid grid-cols-1 gap-2 sm:grid-cols-2">
          <Select value={target.mode} onValueChange={chooseMode}>
            <SelectTrigger id={id} className="w-full">
              <SelectValue />
            </SelectTrigger>
            <SelectContent>
              <SelectItem value="new">{t("target.new")}</SelectItem>
              <SelectItem value="fixed">{t("target.fixed")}</SelectItem>
              <SelectItem value="channel">{t("target.channel")}</SelectItem>
            </SelectContent>
          </Select>
          {target.mode === "new" && (
            <TopicPicker
              invalid={validity["aria-invalid"]}
              value={target.topicId ?? null}
              onChange={(topicId) => state.change({ target: { mode: "new", ...(topicId && { topicId }) } })}
            />
          )}
          {target.mode === "fixed" && (
            <ConversationPicker
              {...validity}
              value={target.conversationId}
              onChange={(conversationId) => state.change({ target: { mode: "fixed", conversationId } })}
            />
          )}
        </div>
      )}
    </Field>
  );
}
