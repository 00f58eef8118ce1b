"use client";

import { useMutation } from "@tanstack/react-query";
import { HeartPulseIcon, ZapIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { DateTime, TimeUntil } from "@/components/time";
import { Button } from "@/components/ui/button";
import { Switch } from "@/components/ui/switch";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";
import type { HeartbeatView } from "../schema";
import type { HeartbeatForm } from "./use-heartbeat-form";

export function HeartbeatStatus({ heartbeat, form }: { heartbeat: HeartbeatView; form: HeartbeatForm }): ReactNode {
  const t = useTranslations("heartbeat");
  const { may } = useWorkspace();
  const { enabled, nextRunAt, owner, taskId } = heartbeat;
  const run = useMutation(useTRPC().tasks.run.mutationOptions({ onSuccess: () => toast.success(t("queued")) }));

  /** What is on screen is what they expect to see run. */
  async function beatNow(id: string): Promise<void> {
    if (!form.draft || (await form.save())) run.mutate({ id });
  }

  return (
    <div className="flex flex-wrap items-center gap-3 rounded-xl border p-3 pr-4">
      <div
        className={cn(
          "grid size-9 place-items-center rounded-lg",
          enabled ? "bg-primary/10 text-primary" : "bg-muted text-muted-foreground",
        )}
      >
        <HeartPulseIcon className="size-4.5" />
      </div>
      <div className="min-w-0 flex-1">
        <p className="font-medium">
          {nextRunAt ? t.rich("nextBeat", { when: () => <TimeUntil value={nextRunAt} /> }) : t("off")}
        </p>
        <p className="wrap-anywhere text-muted-foreground text-xs">
          {nextRunAt && (
            <>
              <DateTime value={nextRunAt} weekday /> ·{" "}
            </>
          )}
          {owner ? t("runsAs", { name: owner.name }) : t("noOwner")}
        </p>
      </div>
      {taskId && owner && may("task:run", owner.id) && (
        <Button
          variant="outline"
          size="sm"
          className="max-sm:order-last max-sm:w-full"
          disabled={run.isPending || form.isSaving}
          onClick={() => beatNow(taskId)}
        >
          <ZapIcon />
          {t("beatNow")}
        </Button>
      )}
      <Switch
        aria-label={t("title")}
        checked={enabled}
        disabled={!may("agents:manage")}
        onCheckedChange={(isOn) => form.isSaving || form.save(isOn)}
      />
    </div>
  );
}
