"use client";

import { CircleAlertIcon, CircleCheckIcon, LoaderCircleIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TestResult } from "@/lib/schemas";
import { cn } from "@/lib/utils";

type TestStatusProps = { test: { isPending: boolean; data?: TestResult }; className?: string };

/** Always mounted, so that a screen reader hears what comes into it. */
export function TestStatus({ test: { isPending, data }, className }: TestStatusProps): ReactNode {
  const t = useTranslations("agents.test");
  const shown = isPending || data;
  return (
    <div
      role="status"
      className={shown ? cn("flex gap-2 [&>svg]:mt-0.75 [&>svg]:size-3.5 [&>svg]:shrink-0", className) : "sr-only"}
    >
      {isPending && <LoaderCircleIcon className="animate-spin text-muted-foreground" />}
      {data?.ok && !data.warning && <CircleCheckIcon className="text-success" />}
      {data?.warning && <CircleAlertIcon className="text-warning" />}
      {data?.ok === false && <CircleAlertIcon className="text-destructive" />}
      <p className="wrap-anywhere min-w-0">{isPending ? t("running") : data?.message}</p>
    </div>
  );
}
