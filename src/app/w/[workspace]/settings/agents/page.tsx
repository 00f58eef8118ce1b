export { AgentList as default } from "@/features/agents/ui/agent-list";
