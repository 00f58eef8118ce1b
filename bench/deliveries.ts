// Many results that wait in the outbox at one instant.

import { createHmac } from "node:crypto";
import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import pg from "pg";
import { SENDS_PER_CHANNEL } from "@/engine/deliver/room";
import { claimDue } from "@/engine/schedule/claim";
import { createChannel } from "@/features/channels/server/channels";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { COPY_TASK } from "../tests/support/crowd";
import { sql } from "../tests/support/postgres";
import { root } from "../tests/support/programs";
import { skipIndexing } from "./fill";
import { count, type Finding, seconds, timed, times } from "./report";
import { type Lab, momentWhen, NOTICE_MS, newInstall, sleepUntil, withServer } from "./rig";

const RESULTS = 2000;
const SECRET = "the secret of every webhook";
const ALLOWED = { CARILLON_ALLOWED_HOSTS: "127.0.0.1" };

type Post = { url: string; id: string; body: string; isSigned: boolean };

async function timeCarillon(lab: Lab, ports: number[]): Promise<number> {
  const install = await newInstall(
    lab,
    "postgres",
    async (owner) => {
      for (const port of ports) {
        const hook = { kind: "webhook", name: `Hook ${port}`, url: `http://127.0.0.1:${port}/hook`, secret: SECRET };
        const deliverTo = [{ channelId: (await createChannel(owner, hook)).id }];
        const schedule = { kind: "interval", everySeconds: 86_400 } as const;
        const prompt = "Stand-up starts in ten minutes. ".repeat(10);
        const { id } = await createTask(owner, { name: "Stand-up", type: "text", prompt, schedule, deliverTo });
        await db().$executeRawUnsafe(COPY_TASK, id, RESULTS / ports.length - 1);
      }
      await db().task.updateMany({ data: { nextRunAt: new Date() } });
      log.level = "warn";
      await claimDue(new Date());
      await db().delivery.updateMany({ data: { availableAt: new Date(Date.now() + 3_600_000) } });
      await skipIndexing();
    },
    ALLOWED,
  );
  return withServer(install.env, async () => {
    const due = new Date(Date.now() + NOTICE_MS);
    await sql(install.url, "UPDATE deliveries SET available_at = $1", [due]);
    await sql(install.url, "VACUUM ANALYZE deliveries");
    const watcher = new pg.Client(install.url);
    await watcher.connect();
    await sleepUntil(due);
    const text = "SELECT FROM deliveries WHERE status = 'pending' ORDER BY lane LIMIT 1";
    const end = await momentWhen(async () => (await watcher.query({ name: "left", text })).rowCount === 0);
    const sent = await watcher.query("SELECT FROM deliveries WHERE status = 'sent' AND attempts = 1");
    await watcher.end();
    if (sent.rowCount !== RESULTS) throw new Error(`Only ${sent.rowCount} results were sent at the first attempt.`);
    return end - +due;
  });
}

/** Signs and sends the same requests, as many at once to each webhook as Carillon does, and stores nothing. */
async function bareLoop(posts: Post[]): Promise<void> {
  async function work(queue: Post[]): Promise<void> {
    for (let post = queue.shift(); post; post = queue.shift()) {
      const { url, id, body } = post;
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = createHmac("sha256", SECRET).update(`${id}.${timestamp}.${body}`).digest("base64");
      const signed = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
      const headers = { "content-type": "application/json; charset=utf-8", ...signed };
      await (await fetch(url, { method: "POST", headers, body })).arrayBuffer();
    }
  }
  const queues = [...new Set(posts.map(({ url }) => url))].map((url) => posts.filter((post) => post.url === url));
  await Promise.all(queues.flatMap((queue) => Array.from({ length: SENDS_PER_CHANNEL }, () => work(queue))));
}

async function measure(lab: Lab, webhooks: number): Promise<Finding> {
  const workerData = { secret: SECRET, ports: webhooks, expected: RESULTS };
  const receiver = new Worker(path.join(root, "bench/webhook-receiver.mjs"), { workerData });
  try {
    const [ports] = await once(receiver, "message");
    const [ours, [posts]] = await Promise.all([
      timeCarillon(lab, ports),
      once(receiver, "message") as Promise<[Post[]]>,
    ]);
    if (new Set(posts.filter(({ isSigned }) => isSigned).map(({ id }) => id)).size !== RESULTS)
      throw new Error("Some results came twice, or with a wrong signature.");
    const bare = await timed(() => bareLoop(posts));
    return {
      work: `${count(RESULTS)} results to ${webhooks === 1 ? "one webhook" : `${webhooks} webhooks`}`,
      measured: seconds(ours),
      beside: `a bare loop of the same POSTs ${seconds(bare)}`,
      target: [`within 2× (${times(ours, bare)})`, ours <= 2 * bare],
    };
  } finally {
    await receiver.terminate();
  }
}

export async function deliveries(lab: Lab): Promise<Finding[]> {
  return [await measure(lab, 1), await measure(lab, 200)];
}
