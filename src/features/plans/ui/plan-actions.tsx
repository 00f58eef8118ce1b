"use client";

import { useMutation } from "@tanstack/react-query";
import { CheckIcon, PencilIcon, PlayIcon } from "lucide-react";
import dynamic from "next/dynamic";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { CurrentProps } from "@/features/plans/ui/plan-parts";
import { usePlanChange } from "@/features/plans/ui/use-plan";
import { useTRPC, useTRPCClient } from "@/lib/trpc";

const PlanEditor = dynamic(async () => (await import("@/features/plans/ui/plan-editor")).PlanEditor, {
  loading: () => null,
});

/** The request is an ordinary message. */
function ChangeRequest({ id, onSent }: { id: string; onSent: () => void }): ReactNode {
  const t = useTranslations("plans.changeRequest");
  const [text, setText] = useState("");
  const sending = useMutation(useTRPC().chat.send.mutationOptions({ meta: { refetch: "first" }, onSuccess: onSent }));
  return (
    <Form onSubmit={() => sending.mutate({ id, text })} className="flex w-full gap-2">
      <Input
        autoFocus
        aria-label={t("label")}
        placeholder={t("label")}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button type="submit" variant="outline" disabled={!text.trim() || sending.isPending}>
        {t("send")}
      </Button>
    </Form>
  );
}

type PlanActionsProps = CurrentProps & { isAdmin: boolean; children?: ReactNode };

/** What the viewer may do with the current plan. `children` are more buttons. */
export function PlanActions({ plan, run, isAdmin, children }: PlanActionsProps): ReactNode {
  const t = useTranslations("plans.actions");
  const { plans } = useTRPCClient();
  const { may, userId } = useWorkspace();
  const { change, isPending } = usePlanChange();
  const [isAsking, setAsking] = useState(false);
  const [isEditing, setEditing] = useState(false);
  if (!may("chat")) return null;

  const { conversationId: id, version, approved } = plan;
  const isAsker = plan.askerId === userId;
  return (
    <div className="flex flex-wrap items-center gap-2">
      {!isAsker && !approved && <p className="w-full text-muted-foreground text-xs">{t("onlyAsker")}</p>}
      {isAsker && !(approved && run) && (
        <Button size="sm" disabled={isPending} onClick={() => change(() => plans.approve.mutate({ id, version }))}>
          {approved ? <PlayIcon /> : <CheckIcon />}
          {t(approved ? "continue" : "approve")}
        </Button>
      )}
      {!approved && (
        <Button size="sm" variant="outline" aria-expanded={isAsking} onClick={() => setAsking(!isAsking)}>
          {t("requestChanges")}
        </Button>
      )}
      {children}
      {(isAsker || isAdmin) && (
        <Button
          size="sm"
          variant="outline"
          disabled={isPending}
          onClick={() => change(() => plans.abandon.mutate({ id, version }))}
        >
          {t("cancel")}
        </Button>
      )}
      {isAsker && (
        <Button
          size="icon-sm"
          variant="ghost"
          aria-label={t("edit")}
          title={t("edit")}
          onClick={() => setEditing(true)}
        >
          <PencilIcon />
        </Button>
      )}
      {isAsking && !approved && <ChangeRequest id={id} onSent={() => setAsking(false)} />}
      {isEditing && <PlanEditor plan={plan} onClose={() => setEditing(false)} />}
    </div>
  );
}
