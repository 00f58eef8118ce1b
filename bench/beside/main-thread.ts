// What a member can do that is heavy for the server's main thread.
import { setTimeout as sleep } from "node:timers/promises";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { COPY_TASK } from "../../tests/support/crowd";
import { startFeishuWebhook } from "../../tests/support/fakes/feishu-webhook";
import { startInbox } from "../../tests/support/jobs/inbox";
import { serveOnLoopback } from "../../tests/support/net";
import { count } from "../report";
import { momentWhen } from "../rig";
import { type Activity, expectSame, type Scene } from "./measure";

const BUSY_MS = 8000;
const ANSWER_CHARS = 1_000_000;
const REPLY_BYTES = 30_000_000;
const CALENDAR_TASKS = 2000;
const LOOPBACK = { CARILLON_ALLOWED_HOSTS: "127.0.0.1" };

const SECTION = `## Region 华东\n\nSales **rose** by 4%, as [the report](https://example.com/a) says.\n\n\
| Item | Sum |\n| --- | --: |\n| Tea | 12 |\n\n- One\n- Two\n\n\`\`\`js\nconst sum = rows.length;\n\`\`\`\n\n`;

const HOSTILE = [
  "for (;;);",
  "for (;;) await 0;",
  "const all = []; for (;;) all.push({ n: all.length })",
  "/(a+)+b/.test('a'.repeat(50))",
];

const NEVER_FIRING = [
  { kind: "cron", cron: "0 9 30 2 *" },
  { kind: "cron", cron: "0 9 29 2 1", dayMatch: "both", activeHours: { start: "10:00", end: "11:00" } },
  { kind: "cron", cron: "0 9 * * 6", workdays: "only" },
  { kind: "cron", cron: "* * * 3 0L", workdays: "only" },
  { kind: "days", startAt: "2022-01-01T09:00", everyDays: 364, workdays: "only" },
];

type Run = { id: string; status: string; output: string; conversationId: string; finishedAt: string | null };

const json = async (reply: Promise<Response>) => (await reply).json();

async function keepOn(work: (round: number) => Promise<unknown>): Promise<void> {
  for (let round = 0, end = Date.now() + BUSY_MS; Date.now() < end; round++) await work(round);
}

/** Makes a task, and gives a function that runs it to its end. */
async function scripted({ rest }: Scene, script: string, more = {}): Promise<() => Promise<Run>> {
  const task = { name: "Script", prompt: "Report", schedule: { kind: "manual" }, script, onScriptError: "fail" };
  const { id: taskId } = await json(rest("POST", "/tasks", { ...task, ...more }));
  return async () => {
    const { id } = await json(rest("POST", `/tasks/${taskId}/run`));
    for (;;) {
      await sleep(200);
      const run: Run = await json(rest("GET", `/runs/${id}`));
      if (run.finishedAt) return run;
    }
  };
}

export const rendering: Activity = {
  doing: `mails, posts, opens and shares an answer of ${count(ANSWER_CHARS)} characters`,
  env: LOOPBACK,
  fill: async () => {},
  async act(scene) {
    const { rest, trpc, server } = scene;
    const [inbox, chat] = await Promise.all([startInbox(), startFeishuWebhook()]);
    try {
      const channels = [inbox.channel, { kind: "feishu_webhook", name: "Chat", ...chat.config }];
      const made = await Promise.all(channels.map((channel) => json(rest("POST", "/channels", channel))));
      const script = `return ${JSON.stringify(SECTION)}.repeat(${Math.floor(ANSWER_CHARS / SECTION.length)})`;
      const run = await (await scripted(scene, script, { deliverTo: made.map(({ id }) => ({ channelId: id })) }))();
      expectSame("status", run.status, "succeeded");
      const { path, url } = await json(rest("POST", `/runs/${run.id}/share`, {}));
      await keepOn(async () => {
        const page = await (await fetch(new URL(path ?? url, server.url))).text();
        expectSame("shared page", page.includes("<strong>rose</strong>"), true);
        await json(rest("GET", `/conversations/${run.conversationId}/messages`));
        await trpc("GET", "runs.get", { id: run.id });
        await trpc("GET", "inbox.list", {});
      });
      await momentWhen(async () => inbox.mails.length > 0 && chat.messages.length > 0);
    } finally {
      await Promise.all([inbox.stop(), chat.stop()]);
    }
  },
};

export const scripting: Activity = {
  doing: "runs four hostile scripts",
  fill: async () => {},
  async act(scene) {
    const runs = await Promise.all(HOSTILE.map((code) => scripted(scene, code, { timeoutSeconds: 5 })));
    await Promise.all(
      runs.map((run) => keepOn(async () => expectSame("successes", (await run()).status === "succeeded", false))),
    );
  },
};

export const fetching: Activity = {
  doing: `reads replies of ${REPLY_BYTES / 1e6} MB in a script`,
  env: { ...LOOPBACK, CARILLON_MAX_FETCH_BYTES: String(REPLY_BYTES) },
  fill: async () => {},
  async act(scene) {
    const large = Buffer.alloc(REPLY_BYTES, '1001,"One of very many rows, in a large export",2024-03-04,open\n');
    const site = await serveOnLoopback((_, response) => response.setHeader("content-type", "text/plain").end(large));
    const request = `tools.http_request({ method: "GET", url: "${site.url}" })`;
    const run = await scripted(scene, `return String((await ${request}).text.length)`);
    await keepOn(async () => expectSame("bytes", (await run()).output, String(REPLY_BYTES))).finally(site.stop);
  },
};

export const scheduling: Activity = {
  doing: `sets holidays, previews and saves schedules that never fire, and opens a month of ${count(CALENDAR_TASKS)}`,
  async fill(owner) {
    const schedule = { kind: "cron", cron: "0 0 1 1 *", timezone: "Europe/Berlin", workdays: "only" } as const;
    const { id } = await createTask(owner, { name: "Daily", type: "text", prompt: "Hello", schedule });
    await db().$executeRawUnsafe(COPY_TASK, id, CALENDAR_TASKS - 1);
    // Each has a schedule of its own, and first fires tomorrow.
    await db().$executeRaw`
      UPDATE tasks SET next_run_at = now() + interval '1 day',
        schedule = schedule || jsonb_build_object('cron', format('%s %s * * *', n % 60, n / 60 % 24), 'timezone', zone)
      FROM (SELECT id, row_number() OVER () AS n FROM tasks) numbered,
        LATERAL (SELECT CASE WHEN n < 1440 THEN 'Europe/Berlin' ELSE 'Asia/Tokyo' END AS zone) zoned
      WHERE tasks.id = numbered.id`;
  },
  async act({ rest, trpc, server }) {
    const zones = Intl.supportedValuesOf("timeZone");
    await rest("PATCH", "/workdays", { country: "KR" });
    await keepOn(async (round) => {
      // Nothing is remembered about a new zone.
      const timezone = zones[(round * 37) % zones.length];
      for (const schedule of NEVER_FIRING.map((timing) => ({ ...timing, timezone }))) {
        const previewed = await server.api("POST", "/schedules/preview", { schedule });
        const saved = await server.api("POST", "/tasks", { name: "Never", type: "text", prompt: "Hello", schedule });
        for (const { body } of [previewed, saved]) expectSame("refusal", /never|no /i.test(body.message), true);
      }
      const schedule = { kind: "cron", cron: "0 9 1 * *", timezone, workdays: "only" };
      const { next } = await json(rest("POST", "/schedules/preview", { schedule, count: 1000 }));
      expectSame("fires", next.length, 1000);
      const date = new Date(Date.now() + 40 * 86_400_000).toISOString().slice(0, 10);
      const { days } = (await trpc("GET", "calendar.range", { view: "month", date })) as { days: { total: number }[] };
      expectSame("fires on the fullest day", Math.max(...days.map(({ total }) => total)), CALENDAR_TASKS);
    });
  },
};
