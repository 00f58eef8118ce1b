// The server's own time for a task's script.
import { setTimeout as sleep } from "node:timers/promises";
import { serveOnLoopback } from "../../tests/support/net";
import type { TestServer } from "../../tests/support/server";
import { type Finding, ms, percentile } from "../report";
import { type Lab, momentWhen, newInstall, withServer } from "../rig";
import { SUMMARY_TASK } from "./fire";

const DATABASES = { postgres: "PostgreSQL", embedded: "embedded" } as const;
const WARM_UP_RUNS = 20;
const RUNS = 40;
const MOST_MS = 50;

type Api = TestServer["api"];
type Run = { status: string; startedAt: string; finishedAt: string; reason: string };

async function addScript(api: Api, script: string): Promise<string> {
  return (await api("POST", "/tasks", { ...SUMMARY_TASK, script, onScriptError: "fail" })).body.id;
}

/** It asks only now and then, since on the embedded database the questions would be in the run's way. */
async function runOnce(api: Api, taskId: string): Promise<Run> {
  const { id: runId } = (await api("POST", `/tasks/${taskId}/run`)).body;
  const read = async (): Promise<Run> => (await api("GET", `/runs/${runId}`)).body;
  await sleep(100);
  await momentWhen(async () => (await read()).finishedAt !== null, 200);
  return read();
}

function succeeded(run: Run): Run {
  if (run.status !== "succeeded") throw new Error(`The script did not succeed: ${run.reason}`);
  return run;
}

/** An address that a script builds could carry private data, so it takes more checks than one that is written out. */
async function ownTime(api: Api, url: string, database: string): Promise<Finding[]> {
  const get = (address: string): string => `await tools.http_request({ method: "GET", url: ${address} });`;
  const scripts = {
    "written out": ["a", "b", "c"].map((path) => get(`"${url}/${path}"`)).join("\n"),
    "that it builds": `for (const path of ["a", "b", "c"]) ${get(`"${url}/" + path`)}`,
  };
  const findings: Finding[] = [];
  for (const [addresses, calls] of Object.entries(scripts)) {
    const taskId = await addScript(api, `${calls}\nstate.runs = (state.runs ?? 0) + 1;\nreturn "All is well."`);
    const isCold = findings.length === 0;
    const times: number[] = [];
    while (times.length < RUNS + (isCold ? WARM_UP_RUNS : 0)) {
      const { startedAt, finishedAt } = succeeded(await runOnce(api, taskId));
      times.push(Date.parse(finishedAt) - Date.parse(startedAt));
    }
    const warm = times.slice(-RUNS);
    const median = percentile(warm, 0.5);
    findings.push({
      work: `A script with three tool calls, to addresses ${addresses}, ${database}`,
      measured: `p50 ${ms(median)}, p90 ${ms(percentile(warm, 0.9))}`,
      beside: isCold ? `A server's first: ${ms(times[0] ?? 0)}` : undefined,
      target: [ms(MOST_MS), median <= MOST_MS],
    });
  }
  return findings;
}

export async function scriptSpeed(lab: Lab): Promise<Finding[]> {
  const site = await serveOnLoopback((_, response) => response.setHeader("content-type", "text/plain").end("OK"));
  const findings: Finding[] = [];
  try {
    for (const [kind, name] of Object.entries(DATABASES) as [keyof typeof DATABASES, string][]) {
      const { env } = await newInstall(lab, kind, async () => {});
      await withServer({ ...env, CARILLON_ALLOWED_HOSTS: "127.0.0.1" }, async ({ api }) =>
        findings.push(...(await ownTime(api, site.url, name))),
      );
    }
  } finally {
    await site.stop();
  }
  return findings;
}
