"use client";

import { useMutation } from "@tanstack/react-query";
import { FileJsonIcon, FolderOpenIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ChangeEvent, type ReactNode, useId, useRef, useState } from "react";
import { Notice } from "@/components/notice";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { AppError } from "@/lib/errors";
import { useProblem, useTRPC, useTRPCClient } from "@/lib/trpc";
import type { ImportReport } from "../schema";
import { ReportView } from "./import-report";
import { type Choice, readChoice } from "./read-choice";

type Chosen = [File, ...File[]];

function Chooser({ isBusy, onChoose }: { isBusy: boolean; onChoose: (files: Chosen) => void }): ReactNode {
  const t = useTranslations("import");
  const folder = useRef<HTMLInputElement>(null);
  const file = useRef<HTMLInputElement>(null);

  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    const [first, ...rest] = target.files ?? [];
    // Or choosing the same file again, after fixing it, would do nothing.
    target.value = "";
    if (first) onChoose([first, ...rest]);
  }

  return (
    <div aria-busy={isBusy} className="flex flex-col gap-4 rounded-lg border border-dashed px-4 py-6 text-center">
      <div className="space-y-1">
        <p className="font-medium">{t(isBusy ? "reading" : "prompt")}</p>
        <p className="mx-auto max-w-md text-muted-foreground text-xs">{t("promptHint")}</p>
      </div>
      <div className="flex flex-wrap justify-center gap-2">
        <Button variant="outline" onClick={() => folder.current?.click()}>
          <FolderOpenIcon />
          {t("chooseFolder")}
        </Button>
        <Button variant="outline" onClick={() => file.current?.click()}>
          <FileJsonIcon />
          {t("chooseFile")}
        </Button>
      </div>
      <input ref={folder} type="file" hidden {...{ webkitdirectory: "" }} onChange={choose} />
      <input ref={file} type="file" hidden accept=".json,application/json" onChange={choose} />
    </div>
  );
}

function Preview({ name, files, report }: Choice & { report: ImportReport }): ReactNode {
  const t = useTranslations("import");
  const { pathTo } = useWorkspace();
  const problemOf = useProblem();
  const id = useId();
  const [enable, setEnable] = useState(false);
  const apply = useMutation(useTRPC().import.qwenpaw.mutationOptions({ meta: { errorToast: false, refetch: false } }));
  const count = report.agents.flatMap(({ items }) => items).filter(({ outcome }) => outcome === "added").length;

  if (apply.data) {
    const link = (
      <Button asChild autoFocus size="sm">
        <Link href={pathTo("tasks")}>{t("openTasks")}</Link>
      </Button>
    );
    return (
      <SettingsSection title={t("done", { name })} action={link}>
        <ReportView report={apply.data} />
      </SettingsSection>
    );
  }
  return (
    <SettingsSection title={t("preview", { name })} description={count === 0 ? t("nothingNew") : undefined}>
      <ReportView report={report} />
      {count > 0 && (
        <div className="sticky bottom-0 space-y-3 border-t bg-background py-3">
          {apply.error && <Notice tone="error">{problemOf(apply.error).message}</Notice>}
          <div className="flex gap-3 max-sm:flex-col sm:items-center">
            <div className="flex flex-1 gap-2">
              <Checkbox
                id={id}
                aria-describedby={`${id}-hint`}
                className="mt-0.5"
                checked={enable}
                onCheckedChange={(checked) => setEnable(checked === true)}
              />
              <div>
                <label htmlFor={id}>{t("enable")}</label>
                <p id={`${id}-hint`} className="text-muted-foreground text-xs">
                  {t("enableHint")}
                </p>
              </div>
            </div>
            <Button aria-busy={apply.isPending} onClick={() => apply.isPending || apply.mutate({ files, enable })}>
              {t("submit", { count })}
            </Button>
          </div>
        </div>
      )}
    </SettingsSection>
  );
}

export function ImportPage(): ReactNode {
  const t = useTranslations();
  const client = useTRPCClient();
  const problemOf = useProblem();
  const mayImport = useWorkspace().may("task:create");
  const preview = useMutation({
    meta: { errorToast: false, refetch: false },
    async mutationFn(chosen: Chosen) {
      const choice = await readChoice(chosen);
      return { ...choice, report: await client.import.qwenpaw.mutate({ files: choice.files, dryRun: true }) };
    },
  });
  const { error } = preview;
  return (
    <>
      <SettingsSection title={t("import.title")} description={t("import.description")}>
        {mayImport ? (
          <Chooser isBusy={preview.isPending} onChoose={preview.mutate} />
        ) : (
          <Notice tone="warning">{t("errors.forbidden")}</Notice>
        )}
        {error && (
          <Notice tone="error">
            {error instanceof AppError ? t(error.key, error.values) : problemOf(error).message}
          </Notice>
        )}
      </SettingsSection>
      {preview.data && <Preview key={preview.submittedAt} {...preview.data} />}
    </>
  );
}
