export { ImportPage as default } from "@/features/import/ui/import-page";
