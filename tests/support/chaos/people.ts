// What members and webhooks ask of the servers meanwhile, and what must hold of it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "@/access/caller";
import { createTask } from "@/features/tasks/server/create";
import { createTriggerUrl } from "@/features/tasks/server/trigger-url";
import { db } from "@/server/database/client";
import { eventually } from "../wait";
import { pick } from "./dice";
import type { Scene } from "./scene";
import type { PlannedTask } from "./tasks";

const EDITS_APART_MS = 500;
const MOST_OPEN_EDITS = 8;
const EVENTS_APART_MS = 2000;
const INSIST_MS = 180_000;

/** Sends it to one server after another, until one takes or refuses it. */
function insist<Answer extends { status: number }>(
  { fleet }: Scene,
  send: (server: Scene["fleet"]["servers"][0]) => Promise<Answer>,
) {
  return eventually(async () => {
    const answer = await send(fleet.serving(Math.random())).catch(() => null);
    if (answer && answer.status < 500 && answer.status !== 429) return answer;
    await sleep(500);
    throw new Error(`No server took a request: ${JSON.stringify(answer)}`);
  }, INSIST_MS);
}

/** An edit that meets a dead server is simply lost, as a user's would be. Gives the ids of the tasks that it paused. */
export async function editTasks(scene: Scene, tasks: PlannedTask[], over: AbortSignal) {
  const { fleet, dice } = scene;
  const [sent, paused] = [[] as Promise<unknown>[], new Set<string>()];
  // A resume would start an interval afresh.
  const pausable = tasks.filter(({ schedule }) => schedule !== "interval");
  for (let n = 0; !over.aborted; n += 1) {
    const isPause = dice(n, "edit") < 0.5;
    const { id, name } = pick(isPause ? pausable : tasks, dice(n, "task"));
    const { api } = fleet.serving(dice(n, "server"));
    const pauseBriefly = async () => {
      paused.add(id);
      await api("POST", `/tasks/${id}/pause`).catch(() => {});
      await sleep(dice(n, "pause") * 3000);
      await insist(scene, (server) => server.api("POST", `/tasks/${id}/resume`));
    };
    sent.push(
      (isPause ? pauseBriefly() : api("PATCH", `/tasks/${id}`, { prompt: `Do ${name}, ${n}` })).catch(() => {}),
    );
    // Or requests would pile up on a server that is slow, and keep it so.
    await Promise.all([sent.at(-MOST_OPEN_EDITS), sleep(EDITS_APART_MS)]);
  }
  await Promise.all(sent);
  return paused;
}

export type Trigger = { taskId: string; path: string };

export async function planTriggers(owner: Caller): Promise<Trigger[]> {
  const triggers: Trigger[] = [];
  for (const [name, fields] of Object.entries({
    text: { type: "text" },
    script: { script: 'return "Seen"' },
    agent: {},
  })) {
    const { id } = await createTask(owner, {
      name: `On event, ${name}`,
      prompt: name,
      schedule: { kind: "manual" },
      ...fields,
    });
    triggers.push({ taskId: id, path: new URL((await createTriggerUrl(owner, { id })).url, "http://server").pathname });
  }
  return triggers;
}

/** Sends each event twice at once, as a sender that retries might. Gives the run that each of the two was promised. */
export async function sendEvents(scene: Scene, triggers: Trigger[], over: AbortSignal): Promise<string[][]> {
  const promised: string[][] = [];
  for (let n = 0; !over.aborted; n += 1) {
    const request = { method: "POST", headers: { "idempotency-key": `event-${n}` }, body: JSON.stringify({ n }) };
    const post = async ({ url }: { url: string }) => {
      const response = await fetch(url + triggers[n % triggers.length].path, request);
      // Its twin is being taken just now.
      if (response.status === 409) throw new Error("In progress");
      return { status: response.status, ...(await response.json()) };
    };
    promised.push(await Promise.all([0, 1].map(() => insist(scene, post).then(({ runId }) => runId, String))));
    await sleep(EVENTS_APART_MS, null, { signal: over }).catch(() => {});
  }
  return promised;
}

/** Each event has exactly one run, which ends, and there is no other. */
export async function checkEvents(triggers: Trigger[], promised: string[][]): Promise<string[]> {
  const where = { taskId: { in: triggers.map(({ taskId }) => taskId) } };
  const runs = await db().run.findMany({ where, select: { id: true, status: true, finishedAt: true } });
  const unclaimed = new Set(runs.map(({ id }) => id));
  return [
    ...promised.flatMap(([first, second], n) => {
      if (first !== second) return `Event ${n} was promised both ${first} and ${second}`;
      return unclaimed.delete(first) ? [] : `Event ${n} has no run of its own: ${first}`;
    }),
    ...[...unclaimed].map((id) => `The run ${id} is no event's`),
    ...runs.flatMap(({ id, status, finishedAt }) => (finishedAt ? [] : `The event's run ${id} was left ${status}`)),
  ];
}
