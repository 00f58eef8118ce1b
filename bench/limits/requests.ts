import { Readable } from "node:stream";
import { db } from "@/server/database/client";
import { type MockModel, startMockModel } from "../../tests/support/mock-model";
import { serveOnLoopback } from "../../tests/support/net";
import { call, resultsIn } from "../../tests/support/scripts";
import { OWNER, type TestServer } from "../../tests/support/server";
import { signIn } from "../console";
import { addTasks } from "../fill";
import { count, type Finding } from "../report";
import { type Lab, momentWhen, newInstall } from "../rig";
import { type Answer, answerOf, attemptAll, filler, flood, MB, post, type Trial } from "./trial";

const TASKS = 100_000;
const TASKS_SHORT = 10;

function requestTrials({ api, url }: TestServer): Trial[] {
  const task = { name: "Limit", type: "text", prompt: "Hello", schedule: { kind: "interval", everySeconds: 86_400 } };
  const create = (fields = {}): Promise<Answer> => api("POST", "/tasks", { ...task, ...fields }).then(answerOf);
  const uploadUrl = async (): Promise<string> =>
    `${url}/api/v1/conversations/${(await api("POST", "/conversations", {})).body.id}/files?name=big.txt`;
  const job = { task_type: "text", text: "x".repeat(50_000), schedule: { type: "cron", cron: "0 9 * * *" } };
  const jobs = Array.from({ length: 205 }, (_, n) => ({ ...job, id: `job-${n}`, name: `Job ${n}` }));
  return [
    {
      limit: "Name, 200 characters",
      far: "a million",
      names: "200",
      below: () => create({ name: "名".repeat(200) }),
      above: () => create({ name: "x".repeat(1_000_000) }),
    },
    {
      limit: "Prompt, 100,000 characters",
      far: "two million",
      names: "100,000",
      below: () => create({ prompt: "字".repeat(100_000) }),
      above: () => create({ prompt: "x".repeat(2_000_000) }),
    },
    {
      limit: "Request body, 2 MB",
      far: "1 GB",
      names: "2 MB",
      below: () => post(`${url}/api/v1/tasks`, JSON.stringify(task).padEnd(2 * MB)),
      above: () => flood(`${url}/api/v1/tasks`),
    },
    {
      limit: "Upload, 20 MB",
      far: "1 GB",
      names: "20 MB",
      below: async () => post(await uploadUrl(), "x".repeat(20 * MB)),
      above: async () => flood(await uploadUrl()),
    },
    {
      limit: "Import, 10 MB",
      far: "1 GB",
      names: "10 MB",
      below: () =>
        api("POST", "/import/qwenpaw", {
          files: [{ path: "jobs.json", text: JSON.stringify({ jobs }) }],
          dryRun: true,
        }).then(answerOf),
      above: () => flood(`${url}/api/v1/import/qwenpaw`),
    },
    {
      limit: `Tasks in a workspace, ${count(TASKS)}`,
      far: "one more",
      names: "100,000",
      async below() {
        // The trials above made three.
        for (let made = 3; made < TASKS_SHORT - 1; made += 1) await create();
        return create();
      },
      above: create,
    },
  ];
}

function toolTrials({ api }: TestServer, model: MockModel, site: string): Trial[] {
  async function use(tool: string, input: object): Promise<Answer> {
    let said = "";
    model.script = (request) => {
      said ||= resultsIn(request)[0] ?? "";
      return said || !request.body.tools ? "Done" : call(tool, input);
    };
    const { id } = (await api("POST", "/conversations", {})).body;
    const { runId } = (await api("POST", `/conversations/${id}/messages`, { text: "Go" })).body;
    await momentWhen(async () => Boolean((await api("GET", `/runs/${runId}`)).body.finishedAt), 100);
    return { isTaken: said.includes("FINE"), said };
  }
  const fetching = (path: string) => (): Promise<Answer> => use("web_fetch", { url: site + path });
  const running = (command: string) => (): Promise<Answer> => use("shell", { command });
  const fill = (files: number): string =>
    `printf '%01000000d' 0 > a && for n in $(seq ${files - 1}); do cp a $n || exit; done`;
  return [
    {
      limit: "Fetched page, 5 MB",
      far: "20 MB",
      names: "5 MB",
      below: fetching("/page/5"),
      above: fetching("/page/20"),
    },
    { limit: "Download, 20 MB", far: "1 GB", names: "20 MB", below: fetching("/text"), above: fetching("/huge") },
    { limit: "Fetch, 30 s", far: "no end", names: "30 s", below: fetching("/slow"), above: fetching("/silent") },
    {
      limit: "Sandbox, 100 MB",
      far: "1 GB",
      names: "byte limit exceeded",
      below: running(`${fill(104)} && echo FINE`),
      above: running(fill(1000)),
    },
    {
      limit: "Command, 60 s",
      far: "an hour",
      names: "60 s",
      below: running("sleep 57; echo FINE"),
      above: running("sleep 3600"),
    },
  ];
}

/** These go last, since each leaves its door shut for a minute. */
function rateTrials({ api, url }: TestServer): Trial[] {
  const ask = (): Promise<Answer> => api("GET", "/me").then(answerOf);
  const tryPassword = async (password: string): Promise<Answer> => {
    const { slug, landedOn } = await signIn(url, password);
    return { isTaken: slug !== "", said: landedOn };
  };
  return [
    {
      limit: "Failed sign-ins, 10 a minute",
      far: "the right password after 100",
      names: "too_many_attempts",
      async below() {
        for (let failed = 0; failed < 9; failed += 1) await tryPassword("wrong");
        return tryPassword(OWNER.password);
      },
      async above() {
        for (let failed = 0; failed < 100; failed += 1) await tryPassword("wrong");
        return tryPassword(OWNER.password);
      },
    },
    {
      limit: "API requests, 6,000 a minute",
      far: "as many as it can take",
      names: "6,000",
      below: ask,
      async above() {
        const deadline = Date.now() + 120_000;
        const asker = async (): Promise<Answer> => {
          let answer = await ask();
          while (answer.isTaken && Date.now() < deadline) answer = await ask();
          return answer;
        };
        return (await Promise.all(Array.from({ length: 20 }, asker)))[0] as Answer;
      },
    },
  ];
}

export async function requestLimits(lab: Lab): Promise<Finding[]> {
  const model = await startMockModel();
  const site = await serveOnLoopback(({ url }, response) => {
    response.writeHead(200, { "content-type": url === "/text" ? "text/plain" : "text/html" }).write("<p>FINE</p>");
    const paragraph = `<p>${"word ".repeat(200)}</p>`;
    const justUnder = (megabytes: number): string => paragraph.repeat((megabytes * MB - 100) / paragraph.length);
    if (url?.startsWith("/page/")) response.end(justUnder(Number(url.slice("/page/".length))));
    if (url === "/text") response.end(justUnder(20));
    if (url === "/huge") Readable.from(filler(1024, paragraph)).pipe(response);
    if (url === "/slow") setTimeout(() => response.end(), 28_000);
  });
  const install = await newInstall(lab, "postgres", async (owner) => {
    await addTasks(owner, TASKS - TASKS_SHORT);
    await db().workspace.updateMany({ data: { taskCount: await db().task.count() } });
  });
  try {
    return await attemptAll({ ...install.env, ...model.env }, (server) => [
      ...requestTrials(server),
      ...toolTrials(server, model, site.url),
      ...rateTrials(server),
    ]);
  } finally {
    await Promise.all([model.stop(), site.stop()]);
  }
}
