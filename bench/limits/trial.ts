import { request as httpRequest } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { OWNER, type TestServer } from "../../tests/support/server";
import { type Finding, ms } from "../report";
import { momentWhen, usageOf, withServer } from "../rig";

const HEAP_MB = 256;
export const MB = 1024 * 1024;

export type Answer = { isTaken: boolean; said: string };
/** `names` is what the refusal has to say. */
export type Trial = { limit: string; far: string; names: string; below(): Promise<Answer>; above(): Promise<Answer> };

const headers = { authorization: `Bearer ${OWNER.key}` };

export const answerOf = ({ status, body }: { status: number; body: unknown }): Answer => ({
  isTaken: status < 300,
  said: JSON.stringify(body),
});

export function* filler(megabytes: number, piece = "x"): Generator<Buffer> {
  const block = Buffer.alloc(MB, piece);
  for (let sent = 0; sent < megabytes; sent += 1) yield block;
}

export async function post(address: string, body: string | Buffer): Promise<Answer> {
  const response = await fetch(address, { method: "POST", headers, body: body as BodyInit });
  return { isTaken: response.ok, said: await response.text() };
}

/** Sends a gigabyte of no stated length, and hangs up once it is answered. */
export function flood(url: string): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const request = httpRequest(url, { method: "POST", headers });
    request.on("error", reject).on("response", async (response) => {
      resolve({ isTaken: response.statusCode !== 413, said: await text(response) });
      request.destroy();
    });
    Readable.from(filler(1024)).pipe(request);
  });
}

export async function addScript({ api }: TestServer, script: string): Promise<string> {
  const task = { name: "Limit", prompt: "Try a limit.", schedule: { kind: "manual" }, script };
  const { status, body } = await api("POST", "/tasks", task);
  if (status !== 201) throw new Error(JSON.stringify(body));
  return body.id;
}

/** Its script has to check its own work, and say FINE. */
export async function outcomeOf({ api }: TestServer, runId: string): Promise<Answer> {
  const read = async () => (await api("GET", `/runs/${runId}`)).body;
  await momentWhen(async () => !["claimed", "running"].includes((await read()).status), 100);
  const { output, reason } = await read();
  return { isTaken: !reason && Boolean(output?.includes("FINE")), said: reason ?? output };
}

/** Runs `script` as a task's own, with no model to rescue it. */
export const scriptsOn = (server: TestServer) => (script: string) => async (): Promise<Answer> => {
  const { body } = await server.api("POST", `/tasks/${await addScript(server, script)}/run`);
  return outcomeOf(server, body.id);
};

async function attempt({ limit, far, names, below, above }: Trial): Promise<Finding> {
  const began = performance.now();
  const under = await below();
  const between = performance.now();
  const over = await above();
  const isMet = under.isTaken && !over.isTaken && over.said.includes(names);
  console.log(`${limit}: ${isMet ? "met" : "missed"}`);
  if (!isMet) console.log(`  Below: ${under.said.slice(0, 300)}. Above: ${over.said.slice(0, 300)}`);
  return {
    work: limit,
    measured: `just below: ${ms(between - began)}`,
    beside: `${far}: ${ms(performance.now() - between)}`,
    target: ["taken, then refused by name", isMet],
  };
}

/** One after another, on one server whose heap is capped. `BENCH_LIMITS` picks some by a pattern. */
export function attemptAll(
  env: Record<string, string>,
  trialsOn: (server: TestServer) => Trial[] | Promise<Trial[]>,
): Promise<Finding[]> {
  const capped = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}`, CARILLON_ALLOWED_HOSTS: "127.0.0.1" };
  return withServer({ ...env, ...capped }, async (server) => {
    const findings: Finding[] = [];
    for (const trial of await trialsOn(server))
      if (trial.limit.match(process.env.BENCH_LIMITS ?? "")) findings.push(await attempt(trial));
    server.assertAlive();
    const measured = `${Math.round(usageOf(server.pid).peakMegabytes)} MB at its peak`;
    return [...findings, { work: `The server meanwhile, with a heap of ${HEAP_MB} MB`, measured }];
  });
}
