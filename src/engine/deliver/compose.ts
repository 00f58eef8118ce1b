import type { Message } from "@/adapters/adapter";
import { escapeMarkdown } from "@/adapters/text/escape";
import { triggerOf } from "@/features/runs/origins";
import type { Run } from "@/generated/prisma/client";
import { asLocale } from "@/i18n/locales";
import { explainRun } from "@/i18n/reasons";
import type { Ask } from "@/ledger/outbox";
import { db } from "@/server/database/client";
import type { Head } from "./heads";

/** What a delivery says. A result is read from its run, so that deleting the conversation leaves no copy behind. */
export async function messageOf(head: Head): Promise<Message> {
  const { kind, run, inboxItemId, title, text, ask } = head;
  const footer = (ask as Ask | null)?.how;
  if (!run)
    return { type: kind, title, markdown: text ?? "", footer, ...(inboxItemId && (await subjectOf(inboxItemId))) };

  const { id, origin, status, taskId, taskName } = run;
  return {
    type: origin === "chat" ? "reply" : "result",
    title: origin === "chat" ? null : taskName,
    markdown: status === "succeeded" ? (run.output ?? "") : [...(await remarksOf(id)), await whyNot(id)].join("\n\n"),
    verbatim: run.type === "text",
    task: taskId ? { id: taskId, name: taskName ?? "" } : undefined,
    run: describeRun({ ...run, scheduledFor: head.scheduledFor, finishedAt: head.runFinishedAt }),
  };
}

async function whyNot(id: string): Promise<string> {
  const run = await db().run.findUnique({ where: { id }, include: { owner: { select: { locale: true } } } });
  return escapeMarkdown((run && explainRun(run, asLocale(run.owner.locale) ?? "en", true)) ?? "");
}

/** What a chat run had said before it failed or was stopped, but for a turn that was cut off. */
async function remarksOf(runId: string): Promise<string[]> {
  const remarks = await db().message.findMany({ where: { runId, step: { not: null } }, orderBy: { position: "asc" } });
  return remarks.map(({ text }) => text);
}

/** The task and the run that an alert is about. A request for approval names its task only through its run. */
async function subjectOf(inboxItemId: string): Promise<Pick<Message, "task" | "run">> {
  const task = { select: { id: true, name: true } } as const;
  const item = await db().inboxItem.findUnique({
    where: { id: inboxItemId },
    select: { task, run: { include: { task } } },
  });
  return { task: item?.task ?? item?.run?.task ?? undefined, run: item?.run ? describeRun(item.run) : undefined };
}

type Described = Pick<Run, "id" | "origin" | "status" | "scheduledFor" | "finishedAt">;

function describeRun({ id, origin, status, scheduledFor, finishedAt }: Described): Message["run"] {
  return {
    id,
    trigger: triggerOf(origin),
    status,
    scheduledFor: scheduledFor.toISOString(),
    finishedAt: finishedAt?.toISOString() ?? null,
  };
}
