export { AlertSettings as default } from "@/features/alerts/ui/alert-settings";
