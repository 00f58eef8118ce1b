export { WorkdaySettingsPage as default } from "@/features/workdays/ui/workday-settings";
