import { createHash } from "node:crypto";
import type { Actor } from "@/access/actor";
import { tasksOf } from "@/access/tasks";
import { nextFire } from "@/features/schedules/rules";
import type { Task } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import { type LockedTx, withQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { type Database, db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { describeError } from "@/server/describe-error";
import { settings } from "@/server/settings";
import { signals } from "@/server/signals";
import { mapInSlices } from "@/server/slices";
import type { SourceAgent } from "../folder";
import { word } from "../job";
import { refusal } from "../notes";
import type { ImportItem } from "../schema";
import { routeOf } from "./dispatch";
import { refused } from "./refused";
import { type Converted, convertJob, insertJob, inWords, parseJob } from "./save-job";

/** One import. `room`, `added` and `abilities` change as it goes. */
export type ImportContext = {
  actor: Actor;
  dryRun: boolean;
  enable: boolean;
  now: Date;
  /** The skills and MCP servers that it has brought, each with what tells it from a namesake. */
  abilities: Map<string, string>;
  /** How many more tasks the workspace could hold, which a dry run has to count for itself. */
  room: number;
  /** The tasks that it has made. */
  added: Set<string>;
};

type Label = Pick<ImportItem, "kind" | "name" | "sourceId">;
type Candidate = Converted & { label: Label; sourceId: string; fingerprint: string };
type Home = { source: SourceAgent; agentId: string };

function labelOf(written: unknown, place: number, { locale }: Actor): Label {
  const { id, name } = (written ?? {}) as Record<string, unknown>;
  return {
    kind: "job",
    name: word.safeParse(name).data ?? translate(locale, "import.unnamedJob", { number: place + 1 }),
    sourceId: word.safeParse(id).data,
  };
}

function readJobs({ actor, now }: ImportContext, jobs: unknown[]): Promise<(Candidate | ImportItem)[]> {
  const ids = new Set<string>();
  return mapInSlices(jobs, (written, place) => {
    const label = labelOf(written, place, actor);
    try {
      const converted = convertJob(parseJob(written), "imported", now);
      const { job, fields } = converted;
      // Stored fingerprints were made without `silent`.
      const content = [
        fields.name,
        fields.prompt,
        job.schedule,
        job.dispatch && { ...job.dispatch, silent: undefined },
      ];
      const fingerprint = createHash("sha256").update(JSON.stringify(content)).digest("base64url");
      const sourceId = job.id ?? fingerprint;
      if (ids.has(sourceId)) throw refusal("repeatedId", "id");
      ids.add(sourceId);
      return { ...converted, label, sourceId, fingerprint };
    } catch (error) {
      return { ...label, ...refused(error, actor.locale) };
    }
  });
}

type Earlier = { task: Task; isSame: boolean };

/**
 * The task that has the job's id. A lone file doesn't say whose it is, so the same job under another agent counts too,
 * unless this import has just put it there.
 */
async function findEarlier(
  tx: Database,
  run: ImportContext,
  home: Home,
  candidate: Candidate,
): Promise<Earlier | null> {
  const { sourceId, fingerprint, job, fields } = candidate;
  const where = { sourceId, task: tasksOf(run.actor) };
  const earlier = await tx.qwenpawJob.findMany({ where, include: { task: true } });
  const found =
    earlier.find(({ sourceAgent }) => sourceAgent === home.source.name) ??
    earlier.find((other) => other.fingerprint === fingerprint && !run.added.has(other.taskId));
  if (found) {
    const stillSends = found.task.targetMode === "channel" || found.task.deliverTo !== null;
    return { task: found.task, isSame: found.fingerprint === fingerprint && !(job.dispatch?.silent && stillSends) };
  }
  // What `carillon cron list` printed has the tasks' own ids.
  const task = await tx.task.findFirst({ where: { id: asUuid(sourceId), ...tasksOf(run.actor) } });
  return task && { task, isSame: task.name === fields.name && task.prompt.trim() === fields.prompt };
}

/** Under the same name, it is that job after an edit. Under another, it would be lost if it passed for that job. */
function alreadyHere({ actor }: ImportContext, { label, fields }: Candidate, { task, isSame }: Earlier): ImportItem {
  if (!isSame && task.name !== fields.name) {
    return { ...label, ...refused(refusal("idTaken", "id", { name: task.name }), actor.locale) };
  }
  const notes = isSame ? [] : inWords([{ key: "differs", values: { name: task.name } }], actor.locale);
  return { ...label, outcome: "present", taskId: task.id, notes };
}

/** With no transaction, it only says what would happen. */
async function importJob(run: ImportContext, home: Home, candidate: Candidate, locked?: LockedTx): Promise<ImportItem> {
  const tx: Database = locked ?? db();
  const { actor, now } = run;
  const { label, job, schedule, sourceId, fingerprint } = candidate;
  const earlier = await findEarlier(tx, run, home, candidate);
  if (earlier) return alreadyHere(run, candidate, earlier);
  if (!nextFire(schedule, now, now)) return { ...label, outcome: "ended", schedule, notes: [] };
  if (run.room <= 0) {
    const full = new AppError("conflict", "tasks.errors.limit", { values: { limit: settings().CARILLON_MAX_TASKS } });
    return { ...label, ...refused(full, actor.locale) };
  }

  const route = await routeOf(tx, actor, job);
  const enabled = run.enable && home.source.wasOn && candidate.fields.enabled;
  const fields = { ...candidate.fields, enabled, saveToInbox: candidate.fields.saveToInbox || Boolean(route.obstacle) };
  const notes = [...candidate.notes, ...(route.notes ?? [])];
  if (route.obstacle)
    notes.push({ key: "toInbox", values: { why: describeError(route.obstacle, actor.locale).message } });
  if (Object.keys(job.dispatch?.meta ?? {}).length > 0) notes.push({ key: "dispatchMeta" });
  const item: ImportItem = { ...label, outcome: "added", enabled, schedule, notes: inWords(notes, actor.locale) };
  run.room--;
  if (!locked) return item;

  const source = { sourceId, sourceAgent: home.source.name, fingerprint };
  const { id } = await insertJob(locked, actor, { ...candidate, fields, agentId: home.agentId, route, source }, now);
  run.added.add(id);
  return { ...item, taskId: id };
}

export async function importJobs(run: ImportContext, home: Home): Promise<ImportItem[]> {
  const items: ImportItem[] = [];
  for (const job of await readJobs(run, home.source.jobs)) {
    if ("outcome" in job) items.push(job);
    else if (run.dryRun) items.push(await importJob(run, home, job));
    // Under the lock, two imports at once can't both find a job missing. Fires wait for it, so each job has its own turn.
    else items.push(await withQueue((tx) => importJob(run, home, job, tx)));
  }
  signals.emit("work");
  return items;
}
