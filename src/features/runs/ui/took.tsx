import type { ReactNode } from "react";
import { useDuration } from "@/lib/hooks/use-duration";

export function Took({ from, to }: { from: string; to: string }): ReactNode {
  const duration = useDuration();
  return duration(Math.max(0, Date.parse(to) - Date.parse(from)) / 1000);
}
