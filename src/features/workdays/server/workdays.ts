import { isDeepStrictEqual } from "node:util";
import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { lockedActor, lockWorkspace } from "@/access/workspace-lock";
import { previewSchedule } from "@/features/schedules/rules";
import type { Preview, PreviewRequest, WorkCalendar } from "@/features/schedules/schema";
import { calendarFor, loadCalendar } from "@/features/schedules/server/work-calendars";
import { PLAIN_WEEK } from "@/features/schedules/work-calendar";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { type Database, db } from "@/server/database/client";
import { log } from "@/server/log";
import { DEFAULT_SETTINGS } from "../rules";
import type { ChangedWorkdays, ChangeWorkdays, Moves, WorkdaySettings, WorkdaysView } from "../schema";
import { editionAt } from "./holidays";
import { inDatesThread, MOST_FIRES_INLINE } from "./in-thread";
import { type Foreseen, foreseeFires, moveFires } from "./move-fires";

type Stored = { settings: WorkdaySettings; dates: WorkCalendar; edition?: string };
type WorkedOut = Required<Stored> & { foreseen: Foreseen };

async function load(tx: Database, workspaceId: string): Promise<Stored> {
  const row = await tx.workCalendar.findUnique({ where: { workspaceId } });
  if (!row) return { settings: DEFAULT_SETTINGS, dates: PLAIN_WEEK };
  const settings = { ...DEFAULT_SETTINGS, ...(row.settings as Partial<WorkdaySettings>) };
  return { settings, dates: row.dates as WorkCalendar, edition: row.edition };
}

/** This can take a second, so it is done before any lock is taken. */
async function workOut(workspaceId: string, settings: WorkdaySettings, now: Date): Promise<WorkedOut> {
  const dates = await inDatesThread("calendarOf", settings, now);
  return { settings, dates, edition: editionAt(now), foreseen: await foreseeFires(workspaceId, dates, now) };
}

/** Null if someone else got there first. */
async function replace(
  tx: LockedTx,
  workspaceId: string,
  before: Stored,
  { foreseen, ...after }: WorkedOut,
  now: Date,
): Promise<Moves | null> {
  await lockWorkspace(tx, workspaceId);
  if (!isDeepStrictEqual(await load(tx, workspaceId), before)) return null;
  await tx.workCalendar.upsert({ where: { workspaceId }, create: { workspaceId, ...after }, update: after });
  return moveFires(tx, workspaceId, { before: before.dates, after: after.dates, foreseen }, now);
}

export async function getWorkdays({ workspaceId }: Actor): Promise<WorkdaysView> {
  const { settings, dates } = await load(db(), workspaceId);
  return { ...settings, calendar: dates };
}

export function getCalendar({ workspaceId }: Actor): Promise<WorkCalendar> {
  return loadCalendar(db(), workspaceId);
}

export async function previewInWorkspace(caller: Caller, request: PreviewRequest): Promise<Preview> {
  const calendar = await calendarFor(db(), { workspaceId: caller.workspaceId, schedule: request.schedule });
  const args = [request, caller.timezone, caller.clock(), calendar] as const;
  return request.count > MOST_FIRES_INLINE ? inDatesThread("previewSchedule", ...args) : previewSchedule(...args);
}

/** The clock is read again once the lock is held, or a fire that was claimed meanwhile would be due a second time. */
export async function changeWorkdays(caller: Caller, changes: ChangeWorkdays): Promise<ChangedWorkdays> {
  authorize(caller, "workspace:configure");
  const { workspaceId, clock } = caller;
  const before = await load(db(), workspaceId);
  const settings = await inDatesThread("withChanges", before.settings, changes);
  if (isDeepStrictEqual(settings, before.settings)) return { ...settings, calendar: before.dates, moved: 0, paused: 0 };

  const after = await workOut(workspaceId, settings, clock());
  return changeQueue(async (tx) => {
    authorize(await lockedActor(tx, caller), "workspace:configure");
    const moves = await replace(tx, workspaceId, before, after, clock());
    if (!moves) throw new AppError("conflict", "workdays.errors.stale");
    const workspace = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
    await recordAudit(tx, caller, "workspace.workdaysChanged", [workspace]);
    return { ...settings, calendar: after.dates, ...moves };
  });
}

/** With Inngest, upkeep runs inside a step, which must stay short. */
const REFRESHED_AT_ONCE = 25;
const triedEditions = new Map<string, string>();

/** Brings stored calendars up to a new year, or to holiday data that came with an upgrade. */
export async function refreshWorkCalendars(now: Date): Promise<void> {
  const edition = editionAt(now);
  const stale = await db().workCalendar.findMany({
    where: { edition: { not: edition } },
    select: { workspaceId: true },
  });
  // Once each, so that neither a failure nor a server on another version keeps this one busy.
  const untried = stale.filter(({ workspaceId }) => triedEditions.get(workspaceId) !== edition);
  const startedAt = performance.now();
  for (const { workspaceId } of untried.slice(0, REFRESHED_AT_ONCE)) {
    triedEditions.set(workspaceId, edition);
    await refresh(workspaceId, () => new Date(+now + performance.now() - startedAt)).catch((err) =>
      log.error({ err, workspaceId }, "Could not refresh a workspace's holidays, so it keeps the dates that it has"),
    );
  }
}

async function refresh(workspaceId: string, clock: () => Date): Promise<void> {
  const before = await load(db(), workspaceId);
  const after = await workOut(workspaceId, before.settings, clock());
  await changeQueue((tx) => replace(tx, workspaceId, before, after, clock()));
  announceChange(workspaceId);
}
