import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { type Actor, findActor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { callerOf } from "@/access/caller";
import type { Role } from "@/access/roles";
import { handleRest } from "@/api/rest/handler";
import { claimDue } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { createAccount } from "@/features/accounts/server/sign-up";
import { listRuns } from "@/features/runs/server/runs";
import type { NewTask } from "@/features/tasks/schema";
import { createTask } from "@/features/tasks/server/create";
import { handOverLeases } from "@/ledger/leases";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { loadSettings } from "@/server/settings";
import { hashToken } from "@/server/tokens";
import { type MockModel, startMockModel } from "./mock-model";
import { borrowDatabase } from "./shared-database";

/**
 * The product's services in the test's own process, on this project's database and a mock model, with no driver.
 * Each test starts with one workspace and its owner.
 */
export function setUpApp(fileEnv: Record<string, string> = {}) {
  const app = {
    model: undefined as unknown as MockModel,
    owner: undefined as unknown as Caller,
    env: {} as Record<string, string>,
    /** Changes settings for the rest of this test. */
    configure: (env: Record<string, string>) => loadSettings({ ...app.env, ...env }),
  };

  beforeAll(async () => {
    log.level = process.env.CARILLON_LOG_LEVEL ?? "silent";
    app.model = await startMockModel();
    app.env = { ...(await borrowDatabase()), ...app.model.env, ...fileEnv };
    app.configure({});
  });

  beforeEach(async () => {
    await handOverLeases();
    await db().workspace.deleteMany();
    await db().user.deleteMany();
    await db().rateLimit.deleteMany();
    app.configure({});
    app.model.reset();
    app.owner = await givenOutsider();
  });

  afterAll(async () => {
    await handOverLeases();
    await app.model.stop();
  });
  return app;
}

/** The owner of a new workspace. */
export async function givenOutsider() {
  const fields = {
    name: "Owner",
    email: `${randomUUID()}@example.com`,
    timezone: "UTC",
    passwordHash: "",
    isInstanceAdmin: false,
  };
  return callerOf((await findActor(await createAccount(db(), fields))) as Actor);
}

export async function givenTeammate({ workspaceId }: Actor, role: Role = "member") {
  const user = await db().user.create({ data: { name: role, email: `${randomUUID()}@example.com`, timezone: "UTC" } });
  await db().member.create({ data: { workspaceId, userId: user.id, role } });
  return callerOf((await findActor({ workspaceId, userId: user.id })) as Actor);
}

/** An instant on a Monday in the past, for tests that give the engine its time. */
export const at = (time: string) => new Date(`2024-03-04T${time}Z`);

export const cron = (expression: string) => ({ kind: "cron", cron: expression, timezone: "UTC" }) as const;

/** By default an agent task, made at 08:00, that fires daily at 09:00. */
export function givenTask(owner: Actor, fields: Partial<NewTask> = {}, now = at("08:00")) {
  return createTask(callerOf(owner, now), {
    name: "Digest",
    prompt: "Summarise yesterday",
    schedule: cron("0 9 * * *"),
    ...fields,
  });
}

/** What a driver does at `now`, short of taking any step. */
export async function tick(now: Date) {
  await claimDue(now);
  while (await startRuns(() => now));
}

/** Takes a running run's steps until it ends or has to wait. */
export async function finish(runId: string, clock?: () => Date) {
  while (await advanceRun(runId, clock));
}

/** A task's runs, oldest first. */
export async function runsOf(actor: Actor, task: { id: string }) {
  return (await listRuns(actor, { taskId: task.id, limit: 1000 })).items.reverse();
}

/** Calls REST as `actor`, through the real handler but no socket. A string body is sent as it is. */
export async function restAs({ userId, workspaceId }: Actor) {
  const key = randomUUID();
  await db().apiKey.create({ data: { userId, workspaceId, name: "test", hash: hashToken(key) } });
  return async (method: string, path: string, body?: unknown, headers = {}) => {
    const response = await handleRest(
      new Request(`http://carillon.test/api/v1${path}`, {
        method,
        headers: { authorization: `Bearer ${key}`, ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      }),
    );
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
}
