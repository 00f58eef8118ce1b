"use client";

import { ChevronRightIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Collapsible, CollapsibleContent, CollapsibleTrigger } from "@/components/ui/collapsible";
import { Input } from "@/components/ui/input";
import { CRON_FIELD_NAMES } from "../cron/fields";
import { useBuilder, useProblemProps } from "./builder-context";

const RANGES = { minute: "0-59", hour: "0-23", day: "1-31, L", month: "1-12, jan", weekday: "0-7, mon" };

const EXAMPLES = [
  ["step", "*/15 * * * *"],
  ["range", "0 9-17 * * mon-fri"],
  ["list", "30 8 1,15 * *"],
  ["lastDay", "0 18 L * *"],
  ["lastWeekday", "0 16 * * 5L"],
  ["nthWeekday", "0 10 * * 1#2"],
  ["nickname", "@hourly"],
] as const;

export function CronInput(): ReactNode {
  const t = useTranslations("schedules.labels");
  const { draft, change } = useBuilder();
  return (
    <Input
      aria-label={t("cron")}
      autoCapitalize="none"
      autoComplete="off"
      spellCheck={false}
      className="w-auto flex-1 basis-48 font-mono"
      value={draft.cron}
      onChange={(event) => change({ cron: event.target.value })}
      {...useProblemProps("cron")}
    />
  );
}

export function CheatSheet(): ReactNode {
  const t = useTranslations("schedules.cheatSheet");
  const { change } = useBuilder();
  return (
    <Collapsible>
      <CollapsibleTrigger className="group touch-area relative flex items-center gap-1 rounded-sm text-muted-foreground text-xs hover:text-foreground">
        <ChevronRightIcon className="size-3.5 transition-transform group-aria-expanded:rotate-90" />
        {t("title")}
      </CollapsibleTrigger>
      <CollapsibleContent className="mt-2 rounded-lg border text-xs">
        <dl className="flex flex-wrap justify-between gap-2 border-b px-3 py-2">
          {CRON_FIELD_NAMES.map((name) => (
            <div key={name}>
              <dt className="font-medium">{t(`fields.${name}`)}</dt>
              <dd className="text-muted-foreground tabular-nums">{RANGES[name]}</dd>
            </div>
          ))}
        </dl>
        <ul className="p-1">
          {EXAMPLES.map(([name, cron]) => (
            <li key={name}>
              <button
                type="button"
                className="flex w-full gap-3 rounded-md px-2 py-1 text-left hover:bg-accent"
                onClick={() => change({ cron })}
              >
                <code className="w-34 shrink-0">{cron}</code>
                <span className="text-muted-foreground">{t(`examples.${name}`)}</span>
              </button>
            </li>
          ))}
        </ul>
        <p className="border-t px-3 py-2 text-muted-foreground">{t("note")}</p>
      </CollapsibleContent>
    </Collapsible>
  );
}
