import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useFormatter, useTranslations } from "next-intl";
import { useState } from "react";
import { useDraft } from "@/components/form/use-draft";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TaskView, TestRunView } from "@/features/tasks/schema";
import {
  changes,
  type FormRequest,
  firstGap,
  formOf,
  hasLeftTopic,
  newForm,
  type TaskForm,
  toInput,
} from "@/features/tasks/ui/task-form";
import { useViewerZone } from "@/features/tasks/ui/task-parts";
import { type Problem, pollWhileFound, useErrorToast, useProblem, useTRPC, useTRPCClient } from "@/lib/trpc";

const STREAM_POLL_MS = 400;

export type TaskFormState = {
  form: TaskForm;
  change: (fields: Partial<TaskForm>) => void;
  /** The task being edited, as the server last gave it. */
  saved: TaskView | null;
  /** Names the blanks of a template that are still in the prompt. */
  blanksNote: string | undefined;
  dirty: boolean;
  /** It opened with changes that were left unsaved earlier. */
  isRestored: boolean;
  discard: () => void;
  saving: boolean;
  problem: Problem | null;
  save: () => void;
  /** Tries the form as it stands. */
  test: () => void;
  /** The latest test run, kept up to date. */
  testRun: TestRunView | undefined;
  /** Those that were offered by a test run and ticked. They are given on saving. */
  grants: Grant[];
  setGrants: (grants: Grant[]) => void;
};

export type Grant = { tool: string; scope: string };

/** What differs from the starting form. `version` is that of the task to which the changes were made. */
type TaskDraft = { edits: Partial<TaskForm>; version?: number };

function draftName(request: FormRequest): string {
  return `task/${request.kind}/${request.kind === "new" ? JSON.stringify(request.preset ?? {}) : request.task.id}`;
}

export function errorAt({ problem }: TaskFormState, control: string): string | undefined {
  return controlOf(problem) === control ? problem?.message : undefined;
}

/** The control that a problem belongs to: "schedule" for "schedule.cron". */
export function controlOf(problem: Problem | null): string | undefined {
  return problem?.field?.split(".")[0];
}

function useStartingForm(request: FormRequest): TaskForm {
  const t = useTranslations("tasks.dialog");
  const zone = useViewerZone();
  const { userId } = useWorkspace();
  const limit = useQuery(useTRPC().instance.status.queryOptions()).data?.maxNameChars ?? Number.POSITIVE_INFINITY;
  const [form] = useState((): TaskForm => {
    if (request.kind === "new") return newForm(request.preset ?? {}, zone, new Date());
    const { task } = request;
    const original = formOf(task, zone, new Date());
    if (request.kind === "edit") return request.resumes ? { ...original, enabled: true } : original;
    const isOwn = task.owner.id === userId;
    const target = isOwn && !hasLeftTopic(task.target) ? task.target : ({ mode: "new" } as const);
    const room = limit - t("copyName", { name: "" }).length;
    const name = t("copyName", { name: [...task.name].slice(0, room).join("") });
    return { ...original, name, target, deliverTo: isOwn ? task.deliverTo : [] };
  });
  return form;
}

function useBlanksNote(request: FormRequest, prompt: string): string | undefined {
  const t = useTranslations("tasks.dialog");
  const format = useFormatter();
  const blanks = (request.kind === "new" && request.preset?.blanks) || [];
  const left = blanks.filter((blank) => prompt.includes(blank));
  return left.length > 0 ? t("blanks", { blanks: format.list(left) }) : undefined;
}

export function useTaskForm(request: FormRequest, onSaved: (task: TaskView) => void): TaskFormState {
  const t = useTranslations("tasks.dialog");
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const zone = useViewerZone();
  const start = useStartingForm(request);
  const [base, setBase] = useState({ form: start, saved: request.kind === "edit" ? request.task : null });
  const [draft, setDraft] = useDraft<TaskDraft>(draftName(request));
  const [isRestored, setRestored] = useState(draft !== null);
  const [problem, setProblem] = useState<Problem | null>(
    draft && draft.version !== base.saved?.version ? { message: t("conflict") } : null,
  );
  const form = { ...base.form, ...draft?.edits };
  const [grants, setGrants] = useState<Grant[]>([]);
  const showError = useErrorToast();
  const blanksNote = useBlanksNote(request, form.prompt);

  function send(): Promise<TaskView> {
    const input = toInput(form);
    if (!base.saved) return client.tasks.create.mutate(input);
    const { id, version, schedule, target } = base.saved;
    // A schedule that can't be read, or a topic that is out of reach, is replaced by what is on show, touched or not.
    const repair = {
      ...(!schedule && { schedule: input.schedule }),
      ...(request.kind === "edit" && request.resumes && { enabled: input.enabled }),
      ...(hasLeftTopic(target) && { target: input.target }),
    };
    return client.tasks.update.mutate({ id, version, ...changes(toInput(base.form), input), ...repair });
  }

  /** After someone else's edit, takes their version and lays this person's changes over it. */
  async function caughtUp({ id }: TaskView): Promise<boolean> {
    const saved = await client.tasks.get.query({ id }).catch(() => null);
    if (!saved) return false;
    setBase({ form: formOf(saved, zone, new Date()), saved });
    return true;
  }

  const saving = useMutation({
    mutationFn: send,
    onSuccess: async (task) => {
      // The task is saved by now, so a refusal here must not invite saving it again.
      if (grants.length > 0) await client.approvals.grant.mutate({ taskId: task.id, grants }).catch(showError);
      await queryClient.invalidateQueries(trpc.tasks.pathFilter());
      setDraft(null);
      onSaved(task);
    },
    onError: async (error) => {
      const refusal = problemOf(error);
      const stale = refusal.field === "version" && base.saved && (await caughtUp(base.saved));
      setProblem(stale ? { message: t("conflict") } : refusal);
    },
  });

  const testing = useMutation(trpc.tasks.test.mutationOptions({ onError: (error) => setProblem(problemOf(error)) }));

  const { data: testRun } = useQuery(
    trpc.tasks.testRun.queryOptions(testing.data ? { id: testing.data.id } : skipToken, {
      initialData: testing.data,
      refetchInterval: (query) => !query.state.data?.finishedAt && pollWhileFound(query, STREAM_POLL_MS),
    }),
  );

  function test(): void {
    const { name, prompt, agentId, timeoutSeconds, quiet, precheck, success, maxRunTokens, budget } = toInput(form);
    const rules = { timeoutSeconds, quiet, precheck, success, maxRunTokens, budget };
    testing.mutate({ taskId: base.saved?.id, name: name.trim() || undefined, prompt, agentId, ...rules });
  }

  function ifComplete(send: () => void): void {
    if (saving.isPending || testing.isPending) return;
    const gap = firstGap(form);
    if (blanksNote) setProblem({ field: "prompt", message: blanksNote });
    else setProblem(gap && { field: gap.field, message: t(`gaps.${gap.kind}`) });
    if (!blanksNote && !gap) send();
  }

  return {
    form,
    problem,
    blanksNote,
    saved: base.saved,
    dirty: draft !== null || grants.length > 0,
    isRestored: isRestored && draft !== null,
    discard: () => {
      setDraft(null);
      setRestored(false);
      setProblem(null);
    },
    saving: saving.isPending,
    change: (fields) => {
      setDraft((current) => {
        const edits = changes(base.form, { ...base.form, ...current?.edits, ...fields });
        return Object.keys(edits).length > 0 ? { edits, version: base.saved?.version } : null;
      });
      if ((controlOf(problem) ?? "") in fields) setProblem(null);
    },
    save: () => ifComplete(saving.mutate),
    test: () => ifComplete(test),
    testRun,
    grants,
    setGrants,
  };
}
