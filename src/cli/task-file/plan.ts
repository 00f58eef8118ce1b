import PQueue from "p-queue";
import { can } from "@/access/roles";
import type { TaskView } from "@/features/tasks/schema";
import { scriptPromptAfter } from "@/features/tasks/script-prompt";
import { pick } from "@/lib/objects";
import type { Client } from "../client";
import { ApiError, CliError, UnreachableError } from "../errors";
import { chainsOf, type LinkedEntry, linker, type Matched } from "./links";
import { taskMatcher } from "./match";
import { type Draft, type Entry, entrySchema } from "./read";
import { changedFields, type Wanted, wantedBy } from "./settings";
import type { Workspace } from "./workspace";

/** `needsConversation` is set if its target names a conversation that this workspace lacks. */
export type Step = { name: string; needsConversation?: boolean } & (
  | { action: "create"; body: Wanted; standInId: string }
  | { action: "update"; task: TaskView; body: Partial<Wanted> & { keepScript?: true }; scriptDrifts: boolean }
  | { action: "delete" | "keep"; task: TaskView }
  | { action: "skip" }
);
type LinkedMatch = Omit<Matched, "entry"> & { entry: LinkedEntry };
type Problem = { line: number; name?: string; message: string };
type Plan = { steps: Step[]; problems: Problem[]; leftOut: TaskView[]; scriptsLeftOut: string[] };

const CHECKS_AT_ONCE = 4;

/** Changes nothing. `leftOut` holds the caller's tasks that are still to run and that the file doesn't have. */
export async function planChanges(
  client: Client,
  drafts: Draft[],
  workspace: Workspace,
  keepScripts = false,
): Promise<Plan> {
  const problems: Problem[] = [];
  async function checking<Result>({ line, fields }: Draft, work: () => Result | Promise<Result>): Promise<Result[]> {
    try {
      return [await work()];
    } catch (error) {
      if (error instanceof UnreachableError) throw error;
      // It brings every message of the app, which a sound file need not wait for.
      const { describeInvalid } = await import("../validation-error");
      const { field, message } = describeInvalid(error, fields);
      const name = (fields as { name?: unknown }).name;
      problems.push({
        line,
        name: typeof name === "string" ? name : undefined,
        message: field ? `${field}: ${message}` : message,
      });
      return [];
    }
  }

  const entries: { draft: Draft; entry: Entry }[] = [];
  for (const draft of drafts)
    entries.push(...(await checking(draft, () => ({ draft, entry: entrySchema.parse(draft.fields) }))));
  const taskOf = taskMatcher(
    entries.map(({ entry }) => entry),
    workspace,
  );
  const matched: (Matched & { draft: Draft })[] = [];
  for (const [place, { draft, entry }] of entries.entries()) {
    for (const task of await checking(draft, () => taskOf(entry)))
      matched.push({ draft, entry, task, id: task?.id ?? `entry ${place + 1}` });
  }
  const link = linker(matched, workspace.tasks);
  const linked: (LinkedMatch & { draft: Draft })[] = [];
  for (const one of matched) linked.push(...(await checking(one.draft, () => ({ ...one, entry: link(one.entry) }))));
  const chains = chainsOf(
    workspace.tasks,
    linked.map(({ id, entry }) => ({ ...entry, id })),
  );
  for (const { draft, id } of linked) await checking(draft, () => chains.refuseCycle(id));
  // Each after those that it follows, so that they exist by then and no cycle arises on the way.
  if (problems.length === 0) linked.sort((a, b) => chains.depthOf(a.id) - chains.depthOf(b.id));

  const checks = linked.map(
    ({ draft, ...one }) =>
      () =>
        checking(draft, () => stepFor(client, workspace, one, keepScripts)),
  );
  const queue = new PQueue({ concurrency: CHECKS_AT_ONCE });
  const steps = (await queue.addAll(checks).finally(() => queue.clear())).flat();

  const kept = new Set(steps.map((step) => "task" in step && step.task));
  const leftOut = workspace.tasks.filter(
    (task) => !kept.has(task) && task.status !== "completed" && task.owner.id === workspace.me.user.id,
  );
  const scriptsLeftOut = linked
    .filter(({ entry, task }) => task?.script && entry.script === undefined && entry.type !== "text")
    .map(({ entry }) => entry.name);
  return { steps, problems: problems.sort((a, b) => a.line - b.line), leftOut, scriptsLeftOut };
}

async function stepFor(
  client: Client,
  workspace: Workspace,
  { id, entry, task }: LinkedMatch,
  keepScripts: boolean,
): Promise<Step> {
  const { name } = entry;
  const wanted = wantedBy(entry, workspace, task);
  const lacksConversation = await lacksTarget(client, wanted, task);
  // A task that an earlier apply gave a conversation stays in it.
  if (
    lacksConversation &&
    task?.target.mode === wanted.target.mode &&
    task.target.mode !== "new" &&
    task.target.conversationId
  )
    wanted.target = task.target;
  const fields = task ? changedFields(wanted, task) : (Object.keys(wanted) as (keyof Wanted)[]);
  const { user, role } = workspace.me;
  const drifts = task?.owner.id === user.id && scriptPromptAfter(task, wanted) !== null;
  const keepScript = drifts && keepScripts;
  if (task && fields.length === 0 && !keepScript) return { name, action: "keep", task };

  if (!can({ userId: user.id, role }, "task:create")) throw new CliError(`A ${role} can't create or change tasks.`);
  if (task && task.owner.id !== user.id)
    throw new CliError(
      `${fields.join(", ")} would change, but only its owner, ${task.owner.name}, can edit this task.`,
    );

  if (wanted.script && fields.includes("script")) await client.post("/scripts/check", pick(wanted, ["script", "type"]));
  if (fields.includes("schedule")) {
    const { schedule } = wanted;
    try {
      await client.post("/schedules/preview", { schedule, count: 1 });
    } catch (error) {
      // Or a reminder that has passed would block the whole file from then on.
      if (!task && error instanceof ApiError && hasRunOut(schedule)) return { name, action: "skip" };
      throw error;
    }
  }
  const needsConversation = lacksConversation && fields.includes("target");
  if (needsConversation && wanted.target.mode === "channel")
    throw new CliError("target: it names no chat of yours in this workspace. Remove it, or give another.");
  if (!task) return { name, action: "create", body: wanted, standInId: id, needsConversation };
  const scriptDrifts = drifts && !keepScript && fields.includes("prompt");
  const body = Object.fromEntries(fields.map((field) => [field, wanted[field]]));
  return {
    name,
    action: "update",
    task,
    body: { ...body, ...(keepScript && { keepScript }) },
    needsConversation,
    scriptDrifts,
  };
}

function hasRunOut(schedule: Wanted["schedule"]): boolean {
  if (schedule.kind === "manual") return false;
  if (schedule.kind === "once") return Date.parse(schedule.runAt) <= Date.now();
  return schedule.end !== undefined && "until" in schedule.end && Date.parse(schedule.end.until) <= Date.now();
}

async function lacksTarget(client: Client, { target }: Wanted, task?: TaskView): Promise<boolean> {
  if (target.mode === "new") return false;
  if (!target.conversationId) return true;
  if (task && task.target.mode !== "new" && task.target.conversationId === target.conversationId) return false;
  try {
    await client.get(`/conversations/${encodeURIComponent(target.conversationId)}`);
    return false;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return true;
    throw error;
  }
}
