import type { RequestListener } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { startDovecot } from "../../tests/support/dovecot";
import { stamp, vcalendar, vevent } from "../../tests/support/ics";
import { serveOnLoopback } from "../../tests/support/net";
import { createDatabase, sql } from "../../tests/support/postgres";
import { programs } from "../../tests/support/programs";
import type { TestServer } from "../../tests/support/server";
import type { Finding } from "../report";
import { type Lab, newInstall } from "../rig";
import { attemptAll, filler, MB, scriptsOn, type Trial } from "./trial";

type Call = { id?: number; method: string; params?: { arguments?: { megabytes: number } } };

/** An MCP server whose one tool answers with as many megabytes as it is asked for. */
const serveMcp: RequestListener = async (request, response) => {
  if (request.method !== "POST") return void response.writeHead(405).end();
  const { id, method, params } = (await json(request)) as Call;
  if (id === undefined) return void response.writeHead(202).end();
  response.writeHead(200, { "content-type": "application/json" });
  if (method === "tools/call") {
    const start = `{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"`;
    return void Readable.from([start, ...filler(params?.arguments?.megabytes ?? 0, "word "), '"}]}}']).pipe(response);
  }
  const result = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "big", version: "1" },
    },
    "tools/list": {
      tools: [{ name: "dump", inputSchema: { type: "object", properties: { megabytes: { type: "number" } } } }],
    },
  }[method];
  response.end(
    JSON.stringify({
      jsonrpc: "2.0",
      id,
      ...(result ? { result } : { error: { code: -32601, message: "No such method" } }),
    }),
  );
};

function calendarOf(events: number): string {
  const start = Date.UTC(2030, 0, 1);
  const meeting = (_: unknown, n: number): string =>
    vevent(`UID:${n}`, `DTSTART:${stamp(start + n * 60_000)}`, `SUMMARY:Meeting ${n}`);
  return vcalendar(Array.from({ length: events }, meeting).join("\n"));
}

async function sourceTrials(server: TestServer, site: string, reports: string, mailbox?: object): Promise<Trial[]> {
  async function connect(connection: object): Promise<string> {
    const { status, body } = await server.api("POST", "/connections", connection);
    if (status >= 300) throw new Error(JSON.stringify(body));
    await server.api("POST", `/connections/${body.id}/test`);
    return body.id;
  }
  const mcpId = await connect({ kind: "mcp", name: "Big", url: `${site}/mcp` });
  await server.api("PATCH", `/connections/${mcpId}/tools`, { names: ["dump"], readOnly: true });
  await connect({ kind: "sql", name: "Reports", url: reports });
  for (const events of [10_000, 150_000])
    await connect({ kind: "calendar", name: `C${events}`, url: `${site}/${events}` });
  if (mailbox) await connect(mailbox);

  const running = scriptsOn(server);
  /** `code` is given a size, and has to give that many of something. */
  const sized = (limit: string, far: string, names: string, sizes: number[], code: (size: number) => string): Trial => {
    const [below, above] = sizes.map((size) =>
      running(`const got = ${code(size)}; return got === ${size} ? "FINE" : "Got " + got;`),
    );
    return { limit, far, names, below, above } as Trial;
  };
  const rows = (query: string): string => `(await tools.sql_query({ query: "${query}" })).rows`;
  const mail = (subject: string): string => `id: (await tools.search_mail({ subject: "${subject}" })).messages[0].id`;
  const mailTrials = [
    sized(
      "Mail's attachment, 20 MB",
      "100 MB",
      "20 MB",
      [14, 100],
      (size) =>
        `(await tools.read_mail({ ${mail(`file ${size}`)}, attachment: "a.txt", save_to: "a.txt" }), (await files.read("a.txt")).length / ${MB})`,
    ),
    sized(
      "Mail's text, 20 MB",
      "100 MB",
      "20 MB",
      [14, 100],
      (size) => `Math.round((await tools.read_mail({ ${mail(`text ${size}`)} })).text.length / ${MB})`,
    ),
  ];
  return [
    sized(
      "MCP result, 20 MB",
      "1 GB",
      "20 MB",
      [19, 1024],
      (size) => `(await tools.dump({ megabytes: ${size} })).text.length / ${MB}`,
    ),
    sized(
      "Query's rows, 100,000",
      "a billion",
      "100,000",
      [100_000, 1e9],
      (size) => `${rows(`SELECT generate_series(1, ${size}) AS n, md5('a') AS hash`)}.length`,
    ),
    sized(
      "Query's size, 20 MB",
      "one value of 400 MB",
      "20 MB",
      [19, 400],
      (size) => `${rows(`SELECT repeat('x', ${size * MB}) AS text`)}[0].text.length / ${MB}`,
    ),
    sized(
      "Calendar's events, 10,000",
      "150,000",
      "10,000",
      [10_000, 150_000],
      (size) => `(await tools.read_calendar({ calendar: "C${size}", from: "2029-12-31", to: "200d" })).events.length`,
    ),
    ...(mailbox ? mailTrials : []),
  ];
}

export async function sourceLimits(lab: Lab): Promise<Finding[]> {
  const site = await serveOnLoopback((request, response) => {
    if (request.url === "/mcp") return serveMcp(request, response);
    response.writeHead(200, { "content-type": "text/calendar" }).end(calendarOf(Number(request.url?.slice(1))));
  });
  const dovecot = programs.dovecot ? await startDovecot() : null;
  if (!dovecot) console.log("Mail is left out, since Dovecot is not installed.");
  try {
    const mailbox = dovecot?.newMailbox();
    for (const size of [14, 100]) {
      const content = Buffer.alloc(size * MB, "A line of words that goes on for a while, as lines in mail do.\n");
      await mailbox?.add(
        {
          subject: `file ${size}`,
          attachments: [{ filename: "a.txt", content, contentType: "application/octet-stream" }],
        },
        { raw: Buffer.concat([Buffer.from(`Subject: text ${size}\nFrom: a@example.com\n\n`), content]) },
      );
    }
    const reports = new URL(await createDatabase(lab.postgresUrl));
    await sql(reports.href, "CREATE ROLE reader LOGIN");
    reports.username = "reader";
    const { env } = await newInstall(lab, "postgres", async () => {});
    return await attemptAll(env, (server) => sourceTrials(server, site.url, reports.href, mailbox?.connection));
  } finally {
    await Promise.all([site.stop(), dovecot?.stop()]);
  }
}
