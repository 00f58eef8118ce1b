import { beforeEach, describe, expect, inject, it, onTestFinished } from "vitest";
import { z } from "zod";
import type { StepExtension } from "@/agent/extension";
import { defineTool } from "@/agent/tool";
import { advanceRun } from "@/engine/step/advance";
import { EXTENSIONS } from "@/engine/step/extensions";
import { decideApproval, listApprovals } from "@/features/approvals/server/approvals";
import { addGrants } from "@/features/approvals/server/grants";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { setMcpTools } from "@/features/integrations/kinds/mcp/server/tool-list";
import { testConnection } from "@/features/integrations/server/connections/manage";
import { cancelRun, getRun } from "@/features/runs/server/runs";
import { getStep } from "@/features/runs/server/steps";
import { uploadFile } from "@/features/sandbox/server/files";
import { readEntries, readSlice } from "@/features/sandbox/server/store";
import { tableWriter } from "@/features/scripts/server/thread/write-table";
import { runTaskNow } from "@/features/tasks/server/change";
import { getTestRun, startTestRun } from "@/features/tasks/server/test-run";
import { eraseContent } from "@/ledger/erase";
import { handOverLeases } from "@/ledger/leases";
import { db } from "@/server/database/client";
import { finish, givenTask, setUpApp, tick } from "../../support/app";
import { saveDatabase, saveMcpServer, saveSecret } from "../../support/connections";
import { givenSite } from "../../support/integration-tools";
import { startMcpReference } from "../../support/mcp-reference";
import { plansOn, together } from "../../support/plans";
import { createDatabase } from "../../support/postgres";
import { call, inTurn, resultsIn } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
let site: Awaited<ReturnType<typeof givenSite>>;
beforeEach(async () => {
  site = await givenSite((response, { url, headers }) => {
    if (url.startsWith("/hang")) return;
    response.statusCode = url === "/missing" ? 404 : 200;
    response.setHeader("X-Seen", headers.authorization ?? "nothing");
    response.end(url === "/large" ? `${"0123456789".repeat(30_000)} ${headers.authorization}` : `At ${url}`);
  });
});

const script = (code: string) =>
  call("run_script", {
    code: `const http = (method) => (path, more) => tools.http_request({ method, url: "${site.url}" + path, ...more }), get = http("GET"), post = http("POST"); ${code}`,
  });
const paths = () => site.requests.map(({ url }) => url);
const results = () => resultsIn(app.model.requests.at(-1));
const requestOf = async ({ id }: { id: string }) => (await listApprovals(app.owner, { runId: id })).at(-1);

async function goOn({ id }: { id: string }, now = new Date()) {
  await tick(now);
  await finish(id, () => new Date(Math.max(+now, Date.now())));
  return getRun(app.owner, { id });
}

async function started(code: string, fields = {}) {
  app.model.script = inTurn(script(code), "Done");
  const task = await givenTask(app.owner, { enabled: false, ...fields });
  return runTaskNow(app.owner, task);
}
const ran = async (code: string, fields = {}) => goOn(await started(code, fields));

async function decide(run: { id: string }, decision: string, now?: Date) {
  await decideApproval(app.owner, { id: (await requestOf(run)).id, decision });
  return goOn(run, now);
}

it("shows its calls in the trace, under it, and the model only its own result", async () => {
  const run = await ran(`const { status, text } = await get("/one");
    await files.write("a.txt", text + "!");
    console.log("Got", status);
    return [(await files.read("a.txt")).length, run]`);

  const given = JSON.stringify([
    8,
    { dueAt: run.scheduledFor, timezone: "UTC", input: null, files: [], eventType: null, changes: null },
  ]);
  expect(results()).toEqual([`${given}\n\n[Log]\nGot 200`]);
  expect(JSON.stringify(app.model.requests)).not.toContain("At /one");
  expect(run.steps.slice(1, -1).map(({ name, parentIndex, state }) => [name, parentIndex, state])).toEqual([
    ["run_script", null, "done"],
    ["http_request", 1, "done"],
    ["write_file", 1, "done"],
    ["read_file", 1, "done"],
  ]);
  expect(await getStep(app.owner, { id: run.id, index: 1 })).toMatchObject({
    script: { code: expect.stringContaining('get("/one")'), log: "Got 200\n" },
    result: given,
  });
  expect((await getStep(app.owner, { id: run.id, index: 2 })).result).toContain("At /one");
  expect(await db().stepReply.count()).toBe(0);
});

it("goes on with the other calls of its turn", async () => {
  const { id } = await started("");
  const turn = together(
    script("await get('/1'); return 'A'"),
    call("list_files"),
    script("await get('/2'); return 'B'"),
  );
  app.model.script = inTurn(turn, null, null, "Done");
  expect(await goOn({ id })).toMatchObject({ output: "Done" });
  expect(results()).toEqual(["A", "There are no files.", "B"]);
});

it("tells the model the line that failed, and the writes that were already made", async () => {
  const run = await decide(await ran(`await post("/one");\nconsole.log("Posted");\nawait get("/missing")`), "once");
  expect(results()[0]).toMatch(
    /^The script failed at line 1: .*404.*Already made.*: http_request ×1\]\n\n\[Log\]\nPosted$/s,
  );
  expect(run).toMatchObject({ status: "succeeded" });
});

it.each([
  ["tools.nope()", 'There is no tool named "nope"'],
  ["tools.run_script({ code: '1' })", 'There is no tool named "run_script"'],
  ["get('/', { query: { a: 1 } })", "This tool does not take query"],
  ["files.read('none.txt')", "none.txt"],
  ["files.readTable('none.csv')", "none.csv"],
  ["post('/', { body: 'x'.repeat(9e6) })", "limit of 8 MB"],
])("throws for %s", async (code, message) => {
  await ran(`await ${code}`);
  expect(results()).toEqual([expect.stringMatching(/^The script failed/)]);
  expect(results()[0]).toContain(message);
  expect(paths()).toEqual([]);
});

it("makes 100 alike calls in one go, and is taken for neither a loop nor too many turns", async () => {
  app.configure({ CARILLON_MAX_TURNS: "2" });
  const { id } = await started("for (let n = 0; n < 100; n++) await get('/same'); return 'All'");
  await tick(new Date());
  let steps = 1;
  while (await advanceRun(id)) steps++;
  expect([steps, paths().length, results()]).toEqual([3, 100, ["All"]]);
  expect(await getRun(app.owner, { id })).toMatchObject({ status: "succeeded" });
});

it("is taken for a loop if the model runs it again and again", async () => {
  const run = await started("");
  app.model.script = () => script("await get('/same')");
  expect(await goOn(run)).toMatchObject({ status: "failed", reason: expect.stringContaining("run_script") });
});

describe("an inner write", () => {
  it("waits for approval, and goes on most of a day later with the same clock, randomness and results", async () => {
    const run = await ran(`const mark = Math.random() + "-" + Date.now() + run.timezone;
      const { text } = await get("/read?" + mark);
      console.log("Asking");
      await post("/write?" + mark, { body: text + Date.now() });
      return Date.now() - Date.parse(run.dueAt) > 22 * 3600e3`);
    const request = await requestOf(run);
    expect(run.status).toBe("waiting");
    expect(run.steps.at(-1)).toMatchObject({ name: "http_request", parentIndex: 1, state: "open" });
    expect((await getStep(app.owner, { id: run.id, index: 1 })).script.log).toBe("Asking\n");

    await db().user.updateMany({ data: { timezone: "Asia/Tokyo" } });
    expect(await decide(run, "once", new Date(Date.now() + 23 * 3_600_000))).toMatchObject({ status: "succeeded" });
    const [read, write] = site.requests;
    expect(paths()).toEqual([read.url, read.url.replace("read", "write")]);
    expect(request).toMatchObject({ tool: "http_request", input: { url: site.url + write.url, body: write.body } });
    expect(results()).toEqual(["true\n\n[Log]\nAsking"]);
  });

  it("asks for each call, until there is a grant", async () => {
    const run = await ran("await Promise.all([1, 2, 3].map((n) => post('/' + n)))");
    expect([(await decide(run, "once")).status, paths()]).toEqual(["waiting", ["/1"]]);
    expect([(await decide(run, "always")).status, paths()]).toEqual(["succeeded", ["/1", "/2", "/3"]]);
  });

  it("throws if it is denied", async () => {
    await decide(await ran("return post('/one').catch((error) => error.message)"), "deny");
    expect(results()[0]).toMatch(/denied.*Calls that failed: http_request ×1\]\n- http_request: .*denied/s);
    expect(paths()).toEqual([]);
  });

  it("lends its approval to no other call, if the replay takes another way", async () => {
    const waiting = await started("");
    const other = call("http_request", { method: "POST", url: `${site.url}/other` });
    app.model.script = inTurn(together(script("await post((await get('/a')).text.slice(3))"), other), null, "Done");
    await goOn(waiting);
    await db().$executeRaw`UPDATE step_replies SET json = replace(json, 'At /a', 'At /b')`;
    expect(await decide(waiting, "once")).toMatchObject({ status: "waiting" });
    expect((await getStep(app.owner, { id: waiting.id, index: 1 })).result).toContain("something other than before");
    expect([paths(), (await requestOf(waiting)).input.url]).toEqual([["/a"], `${site.url}/other`]);
  });

  it("is withheld in a test run", async () => {
    app.model.script = inTurn(script("await post('/one')"), "Done");
    const run = await goOn(await startTestRun(app.owner, { prompt: "Post" }));
    expect((await getTestRun(app.owner, run)).writes).toMatchObject([{ tool: "http_request", scope: site.host }]);
    expect([paths(), results()]).toEqual([[], [expect.stringContaining("test run")]]);
  });
});

it.each([
  ["get", ["/done", "/hang", "/hang"]],
  ["post", ["/done", "/hang"]],
])("after a restart during a %s, repeats only a read that was cut off", async (method, expected) => {
  const { id, taskId } = await started(`await post("/done"); await ${method}("/hang")`);
  await addGrants(app.owner, { taskId, grants: [{ tool: "http_request", scope: site.host }] });
  const first = goOn({ id });
  await eventually(() => expect(paths()).toEqual(["/done", "/hang"]));
  await handOverLeases();
  await first;

  app.configure({ CARILLON_MAX_FETCH_SECONDS: "1" });
  expect(await goOn({ id })).toMatchObject({ status: "succeeded" });
  expect(paths()).toEqual(expected);
  expect(results()[0].includes("outcome is unknown")).toBe(method === "post");
});

it("is stopped by the run's timeout, and by a cancel", async () => {
  expect(await ran("for (;;);", { timeoutSeconds: 1 })).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("1 s"),
  });

  const { id } = await started("await get('/one'); await get('/hang').catch(() => get('/after'))");
  const running = goOn({ id });
  await eventually(() => expect(paths()).toContain("/hang"));
  await cancelRun(app.owner, { id });
  expect(await running).toMatchObject({ status: "cancelled" });
  expect([paths(), await db().stepReply.count()]).toEqual([["/one", "/hang"], 0]);
});

it("keeps whole results out of the steps, and erases them with the run's content", async () => {
  const { id } = await ran("await get('/large'); await files.write('a', 'x'.repeat(3e5)); await post('/')");
  expect(JSON.stringify(await db().runStep.findMany()).length).toBeLessThan(30_000);
  expect(JSON.stringify(await db().stepReply.findMany()).length).toBeGreaterThan(300_000);
  await eraseContent(db(), { id });
  expect(await db().stepReply.count()).toBe(0);
});

describe("the rules of a run", () => {
  async function inChat(text: string, reply: unknown, upload?: [name: string, content: Uint8Array]) {
    const { id } = await createConversation(app.owner, {});
    if (upload) await uploadFile(app.owner, { conversationId: id, name: upload[0] }, async () => upload[1]);
    app.model.script = inTurn(reply, "Done");
    return goOn({ id: (await sendMessage(app.owner, { id, text })).runId });
  }

  it.each(["read", "readTable"])("ask before what files.%s got from an upload goes to a stranger", async (read) => {
    const code = `await get("/?" + JSON.stringify(await files.${read}("uploads/pay.csv")))`;
    const run = await inChat("Look", script(code), ["pay.csv", Buffer.from("pay\n7")]);
    expect([run.status, paths()]).toEqual(["waiting", []]);
    expect([(await decide(run, "once")).status, paths().length]).toEqual(["succeeded", 1]);
  });

  it("refuse a script until there is a plan", async () => {
    await plansOn(app.owner);
    await inChat("/plan the docs", script("await get('/one')"));
    expect([paths(), resultsIn(app.model.requests[1])]).toEqual([[], [expect.stringContaining("create_plan first")]]);
  });

  it("let an extension refuse an inner call", async () => {
    const weigh = defineTool({
      ...{ name: "weigh", description: "Weighs.", input: z.object({}) },
      effect: () => ({ kind: "read" }),
      run: async () => "2 kg",
    });
    const once: StepExtension = {
      name: "once",
      tools: async () => ({ tools: [weigh] }),
      beforeTool: ({ steps }) =>
        steps.some(({ name }) => name === "weigh") ? { result: { text: "Only once.", isError: true } } : undefined,
    };
    const { id } = await started("console.log(await tools.weigh()); await tools.weigh()");
    await tick(new Date());
    while (await advanceRun(id, undefined, [...EXTENSIONS, once]));
    expect(results()[0]).toMatch(/Only once\..*2 kg$/s);
  });

  it("count an inner call as one that success requires", async () => {
    const success = { tools: ["http_request", "write_file"] };
    expect((await ran("await get('/'); await files.write('a', 'a')", { success })).status).toBe("succeeded");
    expect((await ran("await get('/')", { success })).status).toBe("failed");
  });

  it("let a script fail the run at once, or end it quietly and leave notes", async () => {
    const failed = await ran("await tools.report_failure({ reason: 'No data' }); await get('/after')");
    expect([failed.status, failed.reason, paths()]).toEqual(["failed", expect.stringContaining("No data"), []]);

    const code = "await tools.nothing_to_report(); await tools.write_notes({ notes: 'Seen' });";
    expect(await ran(`${code} null.x`, { quiet: true })).toMatchObject({ quiet: false, output: "Done" });
    await db().taskMemory.deleteMany();
    expect(await ran(code, { quiet: true })).toMatchObject({ status: "succeeded", quiet: true });
    expect(await db().taskMemory.findMany()).toMatchObject([{ notes: "Seen" }]);
  });

  it("let 100,000 rows go to a summary and a new XLSX, with none through the model", async () => {
    const rows = Array.from({ length: 100_000 }, (_, n) => [
      `order-${n}`,
      ["North", "南"][n % 2],
      n % 10,
      "2024-03-04",
    ]);
    const sales = await tableWriter("a.xlsx", [{ name: "Sales", rows: [["id", "region", "sum", "day"], ...rows] }])();
    const code = `const rows = await files.readTable("uploads/sales.xlsx");
      const totals = {};
      for (const { region, sum } of rows) totals[region] = (totals[region] ?? 0) + sum;
      await files.writeTable("out.xlsx", { Totals: Object.entries(totals), Large: rows.filter(({ sum }) => sum === 9) });
      return [totals, (await files.readTable("out.xlsx", { sheet: "Large" })).length]`;
    await inChat("Sum up", script(code), ["sales.xlsx", sales]);
    expect(results()).toEqual(['[{"North":200000,"南":250000},10000]']);
    expect(JSON.stringify(app.model.requests)).not.toContain("order-");
  });
});

describe("whole results", () => {
  it("come from the web, with no secret in them", async () => {
    await saveSecret(app.owner, { name: "TOKEN", value: "s3cret-value", hosts: [site.host] });
    await ran(`const page = await tools.web_fetch({ url: "${site.url}/large" });
      const reply = await get("/large", { headers: { Authorization: "{{TOKEN}}" } });
      return [page.text.length, reply.text.slice(299_999), reply.headers["x-seen"]]`);
    expect(site.requests[1].headers.authorization).toBe("s3cret-value");
    expect(results()).toEqual(['[300010,"9 {{TOKEN}}","{{TOKEN}}"]']);
  });

  it("come from an MCP server, by the tool's own name and with no secret in them", async () => {
    const reference = await startMcpReference();
    onTestFinished(reference.stop);
    const server = await saveMcpServer(app.owner, { name: "Team", url: reference.url });
    await testConnection(app.owner, server);
    await setMcpTools(app.owner, { id: server.id, names: ["echo"], enabled: true, readOnly: true });
    await saveSecret(app.owner, { name: "TOKEN", value: "s3cret-value", hosts: [site.host] });
    await ran(`const { text } = await tools.echo({ message: "x".repeat(50_000) + " s3cret" + "-value" });
      return text.slice(50_005)`);
    expect(results()).toEqual(["x {{TOKEN}}"]);
  });

  it("are saved to no file, unless the script itself returns too much", async () => {
    await ran(`const { text } = await get("/large"); return (await tools.list_files()) + text`);
    const [file, ...others] = await db().sandboxFile.findMany({ where: { content: { not: null } } });
    const stored = (await readEntries(db(), file.sandboxId)).get(file.path);
    expect([String(await readSlice(file.sandboxId, stored, 0, 22)), others]).toEqual(["There are no files.012", []]);
    expect(results()[0]).toContain(file.path);
    expect(results()[0].length).toBeLessThan(5000);
  });

  it.runIf(inject("postgresUrl"))("come from a database, with no secret in them", async () => {
    await saveSecret(app.owner, { name: "TOKEN", value: "s3cret-value", hosts: [site.host] });
    await saveDatabase(app.owner, { name: "Shop", description: "", url: await createDatabase(inject("postgresUrl")) });
    await ran(`const sql = "SELECT n, 's3cret' || '-value' AS key FROM generate_series(1, 20000) n";
      const { rows } = await tools.sql_query({ connection: "Shop", sql });
      return [rows.length, rows.at(-1)]`);
    expect(results()).toEqual(['[20000,{"n":20000,"key":"{{TOKEN}}"}]']);
  });
});
