// The world outside the servers: a model, a service that tools write to, and a channel. Each fails at times.
import { EventEmitter, once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "@/adapters/adapter";
import { type ModelReply, type ModelRequest, startMockModel } from "../mock-model";
import { serveOnLoopback } from "../net";
import { call } from "../scripts";
import type { Dice } from "./dice";
import { QUESTION } from "./scripts";

const WRITES_PER_RUN = 2;
const MODEL_ATTEMPTS = 4;

type Posted = Pick<Message, "task" | "run"> & { result?: string };

export async function startOutside(dice: Dice, latestTime: () => number) {
  const state = {
    isCalm: false,
    writes: [] as string[],
    /** By the run's id. `at` is the latest time that the servers' clock had shown. */
    received: new Map<string, { fire: string; due: number; at: number }>(),
    /** The paths of the fires that the model refused for good, or failed at every attempt. */
    doomed: new Set<string>(),
    /** Calls whose caller died or gave up before the answer. */
    cutOff: { model: 0, tool: 0 },
  };
  const tries = new Map<string, number>();
  /** 1 once things are calm, which no fault's chance reaches. */
  function roll(subject: string) {
    tries.set(subject, (tries.get(subject) ?? 0) + 1);
    return state.isCalm ? 1 : dice(subject, tries.get(subject));
  }

  const service = await serveOnLoopback(async ({ method, url }, response) => {
    if (method === "POST") state.writes.push(url);
    await sleep(dice(url) * 300);
    if (response.destroyed) state.cutOff.tool += 1;
    response.end("Written");
  });

  const channel = await serveOnLoopback(async (request, response) => {
    const { task, run, result } = (await json(request).catch(() => ({}))) as Posted;
    const luck = roll(`send ${result}`);
    if (luck < 0.04) return void response.writeHead(503).end();
    if (luck < 0.06) return void response.writeHead(400).end();
    if (run)
      state.received.set(run.id, {
        fire: `${task.name} at ${run.scheduledFor}`,
        due: Date.parse(run.scheduledFor),
        at: latestTime(),
      });
    if (luck < 0.08) response.destroy();
    else response.end();
  });

  async function answerScript({ prompt }: ModelRequest): Promise<ModelReply> {
    if (roll(prompt) < 0.1) return { status: 500 };
    await sleep(100 + dice(prompt) * 300);
    return `word${tries.get(prompt)}`;
  }

  const failures = new Map<string, number>();
  async function answer({ briefing, body }: ModelRequest): Promise<ModelReply> {
    // One task has at most one fire a minute, so this names the run.
    const [, task, due] = /task "(.+?)".*was due \w+ (\S+ \S+)/s.exec(briefing) ?? [];
    if (!task) return "A summary";
    if (task.startsWith("On event")) return "Seen";
    const done = body.messages.filter(({ role }) => role === "tool").length;
    const fire = `/${encodeURIComponent(`${task} ${due}`)}`;
    const step = `${fire}/${done}`;
    const luck = roll(step);
    if (luck < 0.07) failures.set(step, (failures.get(step) ?? 0) + (luck < 0.06 ? 1 : MODEL_ATTEMPTS));
    if (failures.get(step) >= MODEL_ATTEMPTS) state.doomed.add(fire);
    if (luck < 0.03) return { status: 500 };
    if (luck < 0.04) return { status: 429, headers: { "retry-after": "1" } };
    if (luck < 0.06) return { text: "Half of", breakOff: "socket" };
    if (luck < 0.07) return { status: 401 };
    await sleep(dice(step) * 500);
    if (done >= WRITES_PER_RUN) return `Done with ${task}, due ${due}`;
    return call("http_request", { method: "POST", url: service.url + step });
  }
  const calls = new EventEmitter();
  const open = new Set<ModelRequest>();
  const placeOf = ({ headers }: ModelRequest) => Number(headers.authorization.split("-").at(-1));
  const model = await startMockModel(async (request) => {
    // A long run would otherwise keep every request.
    model.requests.length = 0;
    const isScripts = request.prompt.startsWith(QUESTION);
    open.add(request);
    calls.emit(isScripts ? "script" : "agent", placeOf(request));
    const reply = await (isScripts ? answerScript(request) : answer(request));
    open.delete(request);
    if (request.abandoned) state.cutOff.model += 1;
    return reply;
  });

  return Object.assign(state, {
    env: { ...model.env, CARILLON_ALLOWED_HOSTS: "127.0.0.1" },
    serviceHost: new URL(service.url).host,
    isCalledBy: (place: number) => [...open].some((request) => !request.abandoned && placeOf(request) === place),
    /** The place of the server on which an agent or a script next asks the model. Null if none does in time. */
    nextAsker: (kind: "agent" | "script", signal: AbortSignal): Promise<number | null> =>
      once(calls, kind, { signal }).then(
        ([place]) => place,
        () => null,
      ),
    channelUrl: channel.url,
    stop: () => Promise.all([service.stop(), channel.stop(), model.stop()]),
  });
}
export type Outside = Awaited<ReturnType<typeof startOutside>>;
