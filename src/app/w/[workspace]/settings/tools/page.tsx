export { ToolSettings as default } from "@/features/integrations/ui/tool-settings";
