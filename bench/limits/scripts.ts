import { serveOnLoopback } from "../../tests/support/net";
import type { TestServer } from "../../tests/support/server";
import type { Finding } from "../report";
import { type Lab, newInstall } from "../rig";
import {
  type Answer,
  addScript,
  answerOf,
  attemptAll,
  flood,
  MB,
  outcomeOf,
  post,
  scriptsOn,
  type Trial,
} from "./trial";

function scriptTrials(server: TestServer, site: string): Trial[] {
  const running = scriptsOn(server);
  /** `code` is given a size, first just below the limit and then far above. */
  const sized = (limit: string, far: string, names: string, sizes: number[], code: (size: number) => string): Trial => {
    const [below, above] = sizes.map((size) => running(`${code(size)}; return "FINE";`));
    return { limit, far, names, below, above } as Trial;
  };
  const fetching = (path: string): string => `await tools.http_request({ method: "GET", url: "${site}/" + ${path} })`;
  const long = (length: number): string => 'return "FINE"; //'.padEnd(length, "x");
  return [
    {
      limit: "A task's script, 50,000 characters",
      far: "a million",
      names: "50,000",
      below: running(long(50_000)),
      above: () =>
        server
          .api("POST", "/tasks", { name: "A", prompt: "A", schedule: { kind: "manual" }, script: long(1e6) })
          .then(answerOf),
    },
    sized(
      "Script's time, 30 s",
      "an hour",
      "30 s",
      [27, 3600],
      (seconds) => `const end = Date.now() + ${seconds}e3; while (Date.now() < end);`,
    ),
    sized(
      "Script's memory, 256 MB",
      "10 GB",
      "256 MB",
      [230, 10_000],
      (megabytes) => `const all = []; for (let n = 0; n < ${megabytes}; n++) all.push(new Uint8Array(${MB}).fill(1))`,
    ),
    sized(
      "Script's recursion, 10,000 deep",
      "no end",
      "stack",
      [9000, 1e9],
      (depth) => `const down = (n) => n && down(n - 1) + 1; down(${depth})`,
    ),
    sized(
      "Script's log, 100,000 characters",
      "a billion",
      "100000 characters",
      [99, 1e6],
      (lines) => `for (let n = 0; n < ${lines}; n++) console.log("x".repeat(999))`,
    ),
    sized(
      "Script's result, a million characters",
      "20 million",
      "limit is 1000000",
      [999_990, 2e7],
      (length) => `return "FINE".padEnd(${length}, " word")`,
    ),
    sized(
      "Script's state, 1 MB",
      "20 MB",
      "1024 kB",
      [999_000, 20 * MB],
      (length) => `state.text = "x".repeat(${length})`,
    ),
    sized(
      "Script's calls, 2,000",
      "no end",
      "2000 calls",
      [2000, 1e9],
      (calls) => `for (let n = 0; n < ${calls}; n++) ${fetching("1")}`,
    ),
    sized(
      "Script's calls at once, 2,000",
      "a million",
      "2000 calls",
      [2000, 1e6],
      (calls) => `await Promise.all(Array.from({ length: ${calls} }, async () => ${fetching("1")}))`,
    ),
    sized(
      "Script's results, 200 MB",
      "no end",
      "200 MB",
      [10, 1e9],
      (calls) =>
        `for (let n = 0; n < ${calls}; n++) if ((${fetching(`${19 * MB}`)}).text.length !== ${19 * MB}) throw "cut"`,
    ),
    sized(
      "Script's writes at once, 256 MB",
      "80 GB",
      "stopped at the limit",
      [4, 2000],
      (writes) =>
        `const text = "x".repeat(${40 * MB}); await Promise.all(Array.from({ length: ${writes} }, () => files.write("a.txt", text)))`,
    ),
    sized(
      "Script's arguments, 8 MB",
      "40 MB",
      "8 MB",
      [7.9e6, 40 * MB],
      (length) => `await tools.write_file({ path: "a.txt", content: "x".repeat(${length}) })`,
    ),
  ];
}

async function eventTrials(server: TestServer, site: string): Promise<Trial[]> {
  const { api } = server;
  const triggerOf = async (id: string): Promise<string> =>
    server.url + new URL((await api("POST", `/tasks/${id}/trigger`)).body.url, server.url).pathname;
  const body = JSON.stringify(Array.from({ length: 250_000 }, (_, n) => ({ n, text: "x".repeat(80) })));
  const counting = await triggerOf(
    await addScript(server, 'return JSON.parse(run.input).length === 250000 ? "FINE" : "cut";'),
  );

  /** A task whose first run waits for an approval, so that every later event waits too. */
  async function stuckTrigger(): Promise<string> {
    const id = await addScript(server, `await tools.http_request({ url: "${site}/1", method: "POST" });`);
    const url = await triggerOf(id);
    await outcomeOf(server, JSON.parse((await post(url, "{}")).said).runId);
    return url;
  }
  const queueing = (url: string, events: number, text: string) => async (): Promise<Answer> => {
    let answer = await post(url, text);
    for (let sent = 1; sent < events && answer.isTaken; sent += 1) answer = await post(url, text);
    return answer;
  };
  const [many, heavy] = [await stuckTrigger(), await stuckTrigger()];
  return [
    {
      limit: "Event's body, 25 MB",
      far: "1 GB",
      names: "25 MB",
      below: async () => outcomeOf(server, JSON.parse((await post(counting, body)).said).runId),
      above: () => flood(counting),
    },
    {
      limit: "Waiting events, 1,000",
      far: "no end",
      names: "1,000",
      below: queueing(many, 999, "{}"),
      above: queueing(many, 1000, "{}"),
    },
    {
      limit: "Waiting events, 250 MB",
      far: "no end",
      names: "250 MB",
      below: queueing(heavy, 10, body),
      above: queueing(heavy, 10, body),
    },
  ];
}

export async function scriptLimits(lab: Lab): Promise<Finding[]> {
  const site = await serveOnLoopback(({ url = "" }, response) => {
    response.writeHead(200, { "content-type": "text/plain" }).end(Buffer.alloc(Number(url.slice(1)), "word "));
  });
  const { env } = await newInstall(lab, "postgres", async () => {});
  return attemptAll(env, async (server) => [
    ...scriptTrials(server, site.url),
    ...(await eventTrials(server, site.url)),
  ]).finally(site.stop);
}
