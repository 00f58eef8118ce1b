"use client";

import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { OptionSelect } from "@/components/form/option-select";
import type { AgentView } from "@/features/agents/schema";
import { useTRPC } from "@/lib/trpc";

/** The workspace's agents, oldest first, so that `default` leads. Empty while they load. */
export function useAgents(): AgentView[] {
  const trpc = useTRPC();
  return useQuery(trpc.agents.list.queryOptions({ limit: 1000 })).data?.items.toReversed() ?? [];
}

export function findAgent(agents: AgentView[], id: string): AgentView | undefined {
  return agents.find((agent) => (id === "default" ? agent.isDefault : agent.id === id));
}

export function AgentName({ id }: { id: string }): ReactNode {
  return findAgent(useAgents(), id)?.name;
}

type AgentPickerProps = {
  /** The control's id, for a label. */
  id?: string;
  /** An agent's id, or `default`. */
  value: string;
  onChange: (agentId: string) => void;
  className?: string;
  disabled?: boolean;
};

export function AgentPicker({ value, ...control }: AgentPickerProps): ReactNode {
  const label = useTranslations("agents")("agent");
  const agents = useAgents();
  return (
    <OptionSelect
      {...control}
      aria-label={label}
      placeholder={label}
      options={agents}
      value={findAgent(agents, value)?.id ?? ""}
    />
  );
}
