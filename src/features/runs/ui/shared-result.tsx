"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useState } from "react";
import { Logo } from "@/components/logo";
import type { SharedResult } from "@/features/runs/server/share";
import { Answer } from "@/features/sandbox/ui/answer";
import { partOf } from "@/lib/brief";

/** About a screenful. The server takes seconds over a long text, and no task could fire meanwhile. */
const MOST_DRAWN_BY_SERVER = 2000;

/** Up to the end of a line, if one is near enough. */
function startOf(text: string): string {
  if (text.length <= MOST_DRAWN_BY_SERVER) return text;
  const start = partOf(text, 0, MOST_DRAWN_BY_SERVER).text;
  return start.slice(0, start.lastIndexOf("\n") + 1) || start;
}

export function SharedResultView({ token, text, isMarkdown, files }: SharedResult & { token: string }): ReactNode {
  const t = useTranslations("runs.share");
  const [drawn, setDrawn] = useState(() => startOf(text));
  useEffect(() => setDrawn(text), [text]);
  return (
    <main className="min-h-dvh bg-sidebar px-3 py-6 sm:py-12">
      <div className="mx-auto max-w-3xl space-y-3">
        <h1 className="flex items-center gap-2 px-1 font-medium text-muted-foreground">
          <Logo size={20} />
          {t("pageTitle")}
        </h1>
        <article className="rounded-xl border bg-background p-4 text-sm shadow-xs sm:p-8">
          {isMarkdown ? (
            <>
              <Answer text={drawn} conversationId={null} shareToken={token} linkedFiles={files} />
              {drawn !== text && (
                <noscript className="wrap-anywhere whitespace-pre-wrap">{text.slice(drawn.length)}</noscript>
              )}
            </>
          ) : (
            <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>
          )}
        </article>
      </div>
    </main>
  );
}
