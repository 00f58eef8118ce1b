import type { ReactNode } from "react";
import { RetentionSettings } from "@/features/runs/ui/retention-settings";

export default function RetentionPage(): ReactNode {
  return <RetentionSettings />;
}
