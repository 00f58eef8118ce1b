"use client";

import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import type { ConversationView } from "@/features/conversations/schema";
import type { CurrentPlan, PlanView } from "@/features/plans/schema";
import { PlanDrawer } from "@/features/plans/ui/plan-drawer";

// It brings the task dialog, with the schedule builder and its date libraries.
const SavePlanDialog = dynamic(
  async () => (await import("@/features/conversations/ui/chat/save-plan-dialog")).SavePlanDialog,
  {
    loading: () => null,
  },
);

type ChatPlanProps = { conversation: ConversationView; current: CurrentPlan; onClose: () => void };

/** The plan's drawer, joined to tasks, which rank above plans. */
export function ChatPlan({ conversation: { id, agentId }, current, onClose }: ChatPlanProps): ReactNode {
  const [saving, setSaving] = useState<PlanView | null>(null);
  return (
    <>
      <PlanDrawer conversationId={id} current={current} onSave={setSaving} onClose={onClose} />
      {saving && <SavePlanDialog plan={saving} agentId={agentId} onClose={() => setSaving(null)} />}
    </>
  );
}
