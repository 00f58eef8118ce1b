export { KeySettings as default } from "@/features/accounts/ui/key-settings";
