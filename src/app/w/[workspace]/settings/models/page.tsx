export { ModelList as default } from "@/features/agents/ui/model-list";
