export { RetentionSettings as default } from "@/features/runs/ui/retention-settings";
