import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { handleRest } from "@/api/rest/handler";
import { filesOf, withFiles } from "@/engine/deliver/run-files";
import { advanceRun } from "@/engine/step/advance";
import { createKey } from "@/features/accounts/server/api-keys";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { listMessages } from "@/features/conversations/server/messages";
import { prune } from "@/features/runs/server/retention/prune";
import { setRetention } from "@/features/runs/server/retention/settings";
import { getRun } from "@/features/runs/server/runs";
import { attachmentContent } from "@/features/sandbox/server/attachments/read";
import { uploadFile } from "@/features/sandbox/server/files";
import { runTaskNow } from "@/features/tasks/server/change";
import { db } from "@/server/database/client";
import { finish, givenOutsider, givenTask, givenTeammate, setUpApp, tick } from "../../support/app";
import { together } from "../../support/plans";
import { call, inTurn, textsIn } from "../../support/scripts";

const app = setUpApp();

const write = (path: string, content: string) => call("write_file", { path, content });
const givenJob = (fields = {}) => givenTask(app.owner, { enabled: false, ...fields });
const contentOf = async ({ id }: { id: string }, name: string) => (await attachmentContent(id, name)).toString();

async function begun(task: { id: string }) {
  const run = await runTaskNow(app.owner, task);
  await tick(new Date());
  return run;
}

/** Runs the task on a model that gives these replies in order. */
async function runWith(task: { id: string }, ...replies: unknown[]) {
  app.model.script = () => replies.shift();
  const { id } = await begun(task);
  await finish(id);
  return getRun(app.owner, { id });
}

async function download({ id }: { id: string }, name: string) {
  const headers = { authorization: `Bearer ${(await createKey(app.owner, { name: "raw" })).key}` };
  const url = `http://carillon.test/api/v1/runs/${id}/attachments/${encodeURIComponent(name)}`;
  return handleRest(new Request(url, { headers }));
}

it("keeps a linked file as it was, stores the same bytes once, and erases them with the last run that has them", async () => {
  const task = await givenJob();
  const first = await runWith(task, write("out/a.csv", "one"), "See [it](out/a.csv), and [again](./out/a.csv).");
  const second = await runWith(task, "Still [it](sandbox:/out/a.csv).");
  const third = await runWith(task, write("out/a.csv", "two"), "Now [it](out/a.csv).");
  expect([first.attachments, first.reason]).toEqual([[{ name: "a.csv", contentType: "text/csv", bytes: 3 }], null]);
  expect(await Promise.all([first, second, third].map((run) => contentOf(run, "a.csv")))).toEqual([
    "one",
    "one",
    "two",
  ]);
  expect(await db().attachmentContent.count()).toBe(2);
  expect((await getRun(await givenTeammate(app.owner, "admin"), first)).linkedFiles).toEqual([]);

  await deleteConversation(app.owner, { id: first.conversationId });
  expect([(await download(first, "a.csv")).status, await contentOf(second, "a.csv")]).toEqual([404, "one"]);
  await deleteConversation(app.owner, { id: second.conversationId });
  expect(await db().attachmentContent.count()).toBe(1);
  await db().workspace.deleteMany();
  expect(await db().attachmentContent.count()).toBe(0);
});

it("serves awkward names and twins, each as a download that can run nothing", async () => {
  const paths = ["north/周报 #1 (50%).csv", "south/周报 #1 (50%).CSV", 'a"b?.html', "run.js", "empty"];
  const writes = together(...paths.map((path) => write(path, path === "empty" ? "" : path)));
  const run = await runWith(await givenJob(), writes, paths.map((path) => `[x](${path})`).join("\n"));
  const names = ["周报 #1 (50%).csv", "周报 #1 (50%)-2.CSV", 'a"b?.html', "run.js", "empty"];
  expect(run.attachments.map(({ name }) => name)).toEqual(names);
  expect(run.output).toContain("[x](<north/周报 #1 (50%).csv>)");

  const responses = await Promise.all(names.map((name) => download(run, name)));
  expect(await Promise.all(responses.map((response) => response.text()))).toEqual(paths.with(4, ""));
  expect(Object.fromEntries(responses[2].headers)).toMatchObject({
    "content-disposition": `attachment; filename="a_b_.html"; filename*=UTF-8''a%22b%3F.html`,
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
  });
  expect(responses[3].headers.get("content-type")).toBe("application/octet-stream");
  expect([(await download(run, "other")).status, (await download(run, "\0")).status]).toEqual([404, 400]);
});

it("keeps an upload's bytes whole, and marks the run as holding it", async () => {
  const [task, bytes] = [await givenJob(), randomBytes(4 * 2 ** 20 + 1)];
  await uploadFile(app.owner, { taskId: task.id, name: "pay.bin" }, async () => bytes);
  const run = await runWith(task, "[pay](uploads/pay.bin)");
  expect((await attachmentContent(run.id, "pay.bin")).equals(bytes)).toBe(true);
  expect((await db().run.findUnique({ where: { id: run.id } })).privateData).toEqual(["upload"]);
});

it("tells the model once of a missing file, and then says so on the run", async () => {
  const task = await givenJob();
  const mended = await runWith(task, "[a](a.csv)", write("a.csv", "1"), "[a](a.csv)");
  expect([mended.attachments.length, mended.reason]).toEqual([1, null]);
  expect(textsIn(app.model.requests[1]).at(-1)).toContain("- a.csv: there is no such file");

  const run = await runWith(task, "[b](b.csv)", "[a](a.csv), [b](b.csv), [issue](/issues/7)", "Unasked");
  expect(run).toMatchObject({
    status: "succeeded",
    reason: "The answer links a file that doesn’t exist. Left out: b.csv",
    linkedFiles: [{ path: "a.csv" }, { path: "b.csv", attachment: null, omission: "missing" }],
  });

  app.configure({ CARILLON_MAX_TURNS: "1" });
  expect(await runWith(task, "[b](b.csv)")).toMatchObject({ status: "succeeded", reasonCode: "filesOmitted" });
});

it("warns a run whose call failed that the file at its link is an earlier run's", async () => {
  const task = await givenJob();
  await runWith(task, write("a.csv", "old"), "[a](a.csv)");
  const run = await runWith(task, call("read_file", { path: "new.csv" }), "[a](a.csv)", "There is no new report.");
  expect(textsIn(app.model.requests.at(-1)).at(-1)).toContain("- a.csv: an earlier run wrote it");
  expect(run.attachments).toEqual([]);
});

it("keeps what a task's script links, and says what is missing, with no model", async () => {
  const script = `await files.write("a.csv", await tools.shell({ command: "seq 1 9000" }));
    return "[a](a.csv) [b](b.csv)";`;
  const run = await runWith(await givenJob({ script }));
  expect([run.status, run.reasonCode, app.model.requests]).toEqual(["succeeded", "filesOmitted", []]);
  expect((await contentOf(run, "a.csv")).split("\n")).toEqual(Array.from({ length: 9000 }, (_, n) => `${n + 1}`));
});

it("says that a file is an earlier run's, also when a script hid the error that left it so", async () => {
  const script = `try { await files.write("a.csv", JSON.parse(state.next ?? '"one"')) } catch {}
    state.next = "not JSON";
    return "[a](a.csv)";`;
  const task = await givenJob({ script });
  const runs = [await runWith(task), await runWith(task)];
  expect(runs.map(({ linkedFiles }) => linkedFiles[0].isFromEarlierRun)).toEqual([false, true]);
  const message = { type: "result", markdown: "", run: runs[1] };
  const files = await filesOf(message);
  expect(withFiles(message, files, [], true).footer).toBe(
    "`a.csv` is from an earlier run. This run did not update it.",
  );
  expect(withFiles(message, files, ["type"], true).footer).toContain("works only on the server’s own computer");
});

it("lets a script start a history that is missing or empty, but not replace one that is damaged", async () => {
  const script = `const rows = await files.readTable("log.csv", { ifMissing: [] });
    await files.writeTable("log.csv", state.hasRun ? [...rows, { n: 1 }] : rows);
    state.hasRun = true;
    if (rows.length > 0) await files.write("log.csv", 'PK\\x03\\x04\\0\\0 cut short');
    return rows.length + (await files.read("none.txt", { ifMissing: " rows" }));`;
  const task = await givenJob({ script, onScriptError: "fail" });
  const runs = [await runWith(task), await runWith(task), await runWith(task), await runWith(task)];
  expect(runs.map(({ output }) => output)).toEqual(["0 rows", "0 rows", "1 rows", null]);
  expect(runs[3].reason).toContain("The table can't be read");
});

it("attaches nothing past a workspace's limit, until retention has made room", async () => {
  app.configure({ CARILLON_MAX_WORKSPACE_ATTACHMENT_BYTES: "5" });
  const fields = { enabled: false, script: 'await files.write("a.csv", "one"); return "[a](a.csv)"' };
  const task = await givenJob(fields);
  const [first, second] = [await runWith(task), await runWith(task)];
  expect([first.attachments.length, second.linkedFiles[0].omission]).toEqual([1, "noRoom"]);
  expect(second.reason).toContain("the workspace has no room");

  const outsider = await givenOutsider();
  const other = await runTaskNow(outsider, await givenTask(outsider, fields));
  await tick(new Date());
  await finish(other.id);
  await setRetention(app.owner, { days: 1 });
  await prune(new Date(Date.now() + 2 * 86_400_000));
  expect(await getRun(app.owner, first)).toMatchObject({
    output: "[a](a.csv)",
    linkedFiles: [{ omission: "expired" }],
  });
  expect([await db().attachmentContent.count(), await contentOf(other, "a.csv")]).toEqual([1, "one"]);
  expect((await runWith(task)).attachments).toHaveLength(1);
});

it("leaves out what is over the limits, and keeps the rest", async () => {
  app.configure({ CARILLON_MAX_ATTACHMENT_BYTES: "100" });
  const paths = ["big.txt", ...Array.from({ length: 21 }, (_, n) => `${n}.txt`)];
  const answer = paths.map((path) => `[x](${path})`).join(" ");
  const command = "seq 1 50 > big.txt; for n in $(seq 0 20); do echo $n > $n.txt; done";
  const run = await runWith(await givenJob(), call("shell", { command }), answer, answer);
  expect(run.attachments).toHaveLength(20);
  expect(run.linkedFiles.flatMap(({ omission }) => omission ?? [])).toEqual(["tooLarge", "tooMany"]);
  expect(run.reason).toContain("big.txt, 20.txt");
});

it("attaches only when the check of success passes, and nothing from a sandbox that is switched off", async () => {
  const task = await givenJob({ success: { sentence: "It made a report." } });
  const failed = await runWith(task, write("a.csv", "1"), "[a](a.csv)", "FAIL");
  const passed = await runWith(task, "[a](a.csv)", "PASS");
  expect([failed.status, failed.linkedFiles, passed.attachments.length]).toEqual(["failed", [], 1]);

  const closed = await givenJob({ toolsets: [] });
  await uploadFile(app.owner, { taskId: closed.id, name: "a.csv" }, async () => Buffer.from("1"));
  expect((await runWith(closed, "[a](uploads/a.csv)", "[a](uploads/a.csv)")).attachments).toEqual([]);
});

it("never attaches what an overlapping run put in the place of a run's file", async () => {
  const task = await givenJob({ maxConcurrency: 2 });
  app.model.script = inTurn(write("a.csv", "slow"));
  const slow = await begun(task);
  await advanceRun(slow.id);
  await advanceRun(slow.id);
  const quick = await runWith(task, write("a.csv", "quick"), "[a](a.csv)");
  app.model.script = () => "[a](a.csv)";
  await finish(slow.id);
  expect(await contentOf(quick, "a.csv")).toBe("quick");
  expect((await getRun(app.owner, slow)).linkedFiles).toMatchObject([{ omission: "overwritten" }]);
});

it("in chat, keeps what a remark links, and never shows the answer that was sent back", async () => {
  const { id } = await createConversation(app.owner, {});
  const replies = [write("a.csv", "1"), { ...call("list_files"), text: "Here is [a](a.csv)." }, "[b](b.csv)", "Done."];
  app.model.script = () => replies.shift();
  const { runId } = await sendMessage(app.owner, { id, text: "Go" });
  await tick(new Date());
  await finish(runId);
  const { items } = await listMessages(app.owner, { id, limit: 10 });
  expect(items.map(({ text }) => text)).toEqual(["Done.", "Here is [a](a.csv).", "Go"]);
  expect(items[1].linkedFiles).toMatchObject([{ attachment: { name: "a.csv" } }]);
});
