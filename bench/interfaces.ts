// The main jobs, small and large, as people and programs meet them: by the command line, REST, MCP and a browser.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { launchChromium } from "../tests/support/chromium";
import { sql } from "../tests/support/postgres";
import { inheritedEnv, root } from "../tests/support/programs";
import { settle } from "../tests/support/screens";
import { OWNER, type TestServer } from "../tests/support/server";
import { skillText, zipOf } from "../tests/support/skills";
import { browserFor, signIn } from "./console";
import { count, type Finding, ms, percentile, timed } from "./report";
import { type Lab, momentWhen, newInstall, withServer } from "./rig";

const TASKS = 1000;
const PAGES = ["home", "tasks", "runs", "inbox", "conversations", "calendar", "usage"];
const HOUR = 3_600_000;
const MINUTELY = { kind: "cron", cron: "* * * * *" };
const YEARLY = { kind: "interval", everySeconds: 365 * 86_400 };

type Bench = { server: TestServer; database: string; scratch: string };
type Job = (size: number) => Promise<number>;

/** The first of all is left out, since it loads the job's code. */
async function atSizes(work: string, unit: string, sizes: number[], job: Job): Promise<Finding> {
  const first = await job(sizes[0] as number);
  const measured = [];
  for (const size of sizes) measured.push(`${ms(await job(size))} for ${count(size)} ${unit}`);
  return { work, measured: measured.join(", "), beside: `${ms(first)} the first time` };
}

async function median(work: () => Promise<unknown>): Promise<number> {
  const taken: number[] = [];
  while (taken.length < 5) taken.push(await timed(work));
  return percentile(taken, 0.5);
}

function expectToHold(text: string, wanted: string): void {
  if (!text.includes(wanted)) throw new Error(`Expected "${wanted}", and got: ${text.slice(-1000)}`);
}

async function commandLine({ server, scratch }: Bench): Promise<Finding[]> {
  const env = { ...inheritedEnv, HOME: scratch, CARILLON_URL: server.url, CARILLON_API_KEY: OWNER.key };
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { env, maxBuffer: 2 ** 26 });
  const run = async (wanted: string, ...args: string[]): Promise<void> =>
    expectToHold((await node(`${root}/bin/carillon.mjs`, ...args)).stdout, wanted);
  const file = `${scratch}/tasks.yaml`;
  const apply: Job = (size) => {
    const entry = (n: number): string => `
  - name: Report ${randomBytes(4).toString("hex")}
    type: text
    schedule: { kind: cron, cron: "${n % 60} ${n % 24} 29 2 *", timezone: Asia/Shanghai }
    prompt: ${"List the parts below reorder level. ".repeat(1 + (n % 20))}`;
    writeFileSync(file, `version: 1\ntasks:${Array.from({ length: size }, (_, n) => entry(n)).join("")}\n`);
    return timed(() => run(`${size} created`, "apply", file));
  };
  const exportAndApply = async (tasks: number): Promise<Finding> => ({
    work: `CLI: export ${count(tasks)} tasks`,
    measured: ms(await timed(() => run(`Wrote ${tasks} `, "export", file))),
    beside: `${ms(await timed(() => run(`${tasks} unchanged`, "apply", file)))} to apply them unchanged`,
  });
  const bareNode = await median(() => node("-e", ""));
  await apply(1);
  return [
    { work: "CLI: start-up", measured: ms(await median(() => run("Usage", "--help"))), beside: `Node ${ms(bareNode)}` },
    await exportAndApply(1),
    await atSizes("CLI: apply new tasks", "tasks", [1, TASKS], apply),
    await exportAndApply(TASKS + 3),
    { work: `CLI: cron list, ${count(TASKS)} tasks`, measured: ms(await timed(() => run("Report", "cron", "list"))) },
  ];
}

/** Each is timed until its last run has succeeded. */
async function rest({ server, database }: Bench): Promise<Finding[]> {
  async function post(path: string, body?: BodyInit, type = "application/json") {
    const headers = { authorization: `Bearer ${OWNER.key}`, "content-type": type };
    const response = await fetch(new URL(path, `${server.url}/api/v1/`), { method: "POST", headers, body });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  const addTask = async (fields: object): Promise<string> =>
    (await post("tasks", JSON.stringify({ name: "Job", type: "text", prompt: "Hello", schedule: YEARLY, ...fields })))
      .id;
  const untilSucceeded = (runs: number, where: string, start: () => Promise<unknown>): Promise<number> =>
    timed(async () => {
      await start();
      await momentWhen(async () => {
        const [{ good, bad }] = await sql(
          database,
          `SELECT count(*) FILTER (WHERE status = 'succeeded')::int AS good,
                  min(reason::text) FILTER (WHERE status <> 'succeeded' AND finished_at IS NOT NULL) AS bad
           FROM runs WHERE ${where}`,
        );
        if (bad) throw new Error(`A run ended with ${bad}`);
        return good === runs;
      });
    });

  async function backfill(fires: number): Promise<{ id: string; taken: number }> {
    const id = await addTask({ schedule: MINUTELY });
    const to = Math.floor(Date.now() / HOUR - 1) * HOUR;
    const period = JSON.stringify({ from: new Date(to - (fires - 1) * 60_000), to: new Date(to) });
    const start = (): Promise<unknown> => post(`tasks/${id}/backfill`, period);
    return { id, taken: await untilSucceeded(fires, `task_id = '${id}' AND origin = 'backfill'`, start) };
  }
  const retry: Job = async (runs) => {
    const { id } = await backfill(runs);
    const failed = await sql(
      database,
      "UPDATE runs SET status = 'failed' WHERE task_id = $1 AND origin = 'backfill' RETURNING id",
      [id],
    );
    const ids = JSON.stringify({ ids: failed.map((run) => run.id) });
    return untilSucceeded(runs, `task_id = '${id}' AND origin = 'retry'`, () => post("runs/retry", ids));
  };
  const events = (howMany: number, kilobytes: number) => async (): Promise<number> => {
    const id = await addTask({ type: "agent", script: 'return "Seen.";' });
    const { url } = await post(`tasks/${id}/trigger`);
    const items = Array.from({ length: kilobytes * 10 }, () => ({ note: randomBytes(44).toString("hex") }));
    const bodies = Array.from({ length: howMany }, (_, n) => JSON.stringify({ n, items }));
    return untilSucceeded(howMany, `task_id = '${id}'`, async () => {
      for (const body of bodies) await post(url, body);
    });
  };
  const testRun: Job = (rows) => {
    const script = `const rows = Array.from({ length: ${rows} }, (_, n) => ({ n, key: (n * 7919) % 1009 }));
                    return String(rows.sort((a, b) => a.key - b.key).length);`;
    const name = randomBytes(4).toString("hex");
    const start = (): Promise<unknown> => post("test-runs", JSON.stringify({ name, prompt: "Sort", script }));
    return untilSucceeded(1, `origin = 'test' AND task_name = '${name}'`, start);
  };
  const skill: Job = (files) => {
    const name = `skill-${randomBytes(4).toString("hex")}`;
    const others = Array.from({ length: files - 1 }, (_, n) => [`notes/${n}.md`, randomBytes(9000).toString("hex")]);
    const zip = new Uint8Array(zipOf({ "SKILL.md": skillText(name), ...Object.fromEntries(others) }));
    return timed(() => post("skills/zip", zip, "application/zip"));
  };
  return [
    await atSizes("REST: a backfill", "fires", [1, 1000], async (fires) => (await backfill(fires)).taken),
    await atSizes("REST: a retry", "runs", [1, 200], retry),
    await atSizes("REST: an event for a script", "kB", [1, 10_000], (kilobytes) => events(1, kilobytes)()),
    await atSizes("REST: events, one after another", "events", [1, 100], (howMany) => events(howMany, 1)()),
    await atSizes("REST: a script's test run", "rows sorted", [10, 50_000], testRun),
    await atSizes("REST: a skill's upload", "files of 18 kB", [1, 500], skill),
  ];
}

async function mcp({ server }: Bench): Promise<Finding[]> {
  async function ask(method: string, params: object, wanted: string): Promise<void> {
    const response = await fetch(`${server.url}/api/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${OWNER.key}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    expectToHold(await response.text(), wanted);
  }
  const call = (name: string, input: object, wanted: string) => () =>
    ask("tools/call", { name, arguments: input }, wanted);
  const calls = {
    "tools/list": () => ask("tools/list", {}, "create_task"),
    create_task: call("create_task", { name: "Note", type: "text", prompt: "Hello", schedule: YEARLY }, "nextRunAt"),
    list_tasks: call("list_tasks", { search: "reorder" }, "Report"),
    list_runs: call("list_runs", {}, "succeeded"),
    get_overview: call("get_overview", {}, "nextFires"),
  };
  const first = await timed(calls["tools/list"]);
  const measured = [];
  for (const [name, work] of Object.entries(calls)) measured.push(`${name} ${ms(await median(work))}`);
  return [{ work: "MCP: a call", measured: measured.join(", "), beside: `${ms(first)} the first time` }];
}

async function browser({ server: { url } }: Bench): Promise<Finding[]> {
  const { cookie, slug } = await signIn(url);
  const chromium = await launchChromium();
  try {
    const page = await (await browserFor(chromium, url, cookie)).newPage();
    async function untilShown(go: () => Promise<unknown>): Promise<number> {
      const answered = page.waitForResponse(/\/api\/trpc\//);
      return timed(() => Promise.all([go(), answered]).then(() => settle(page)));
    }
    const first = await untilShown(() => page.goto(`/w/${slug}/settings/keys`));
    const [loaded, clicked] = [[] as string[], [] as string[]];
    for (const name of PAGES) loaded.push(`${name} ${ms(await untilShown(() => page.goto(`/w/${slug}/${name}`)))}`);
    await untilShown(() => page.goto(`/w/${slug}/settings/keys`));
    for (const name of PAGES) {
      const link = page.locator(`a[href="/w/${slug}/${name}"]`).first();
      clicked.push(
        `${name} ${ms(await untilShown(() => link.dispatchEvent("click").then(() => page.waitForURL(`**/${name}`))))}`,
      );
    }
    await page.keyboard.press("Control+k");
    const box = page.getByRole("dialog").getByRole("combobox");
    await box.waitFor();
    const found = page.getByRole("option", { name: /^Report/ }).first();
    const searched = await timed(() => box.fill("reorder").then(() => found.waitFor()));
    return [
      {
        work: "Chromium: from an address to its data",
        measured: loaded.join(", "),
        beside: `${ms(first)} with no cache`,
      },
      { work: "Chromium: from a click to its data", measured: clicked.join(", ") },
      { work: "Chromium: from typing a search to its results", measured: ms(searched) },
    ];
  } finally {
    await chromium.close();
  }
}

export async function interfaces(lab: Lab): Promise<Finding[]> {
  const { env, url } = await newInstall(lab, "postgres", async () => {});
  return withServer(env, async (server) => {
    const findings: Finding[] = [];
    for (const part of [commandLine, rest, mcp, browser]) {
      findings.push(...(await part({ server, database: url, scratch: lab.scratch })));
    }
    return findings;
  });
}
