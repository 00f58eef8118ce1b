// What a server costs when it does nothing, how soon it is back, and how much JavaScript its main page needs.
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { indexBatch } from "@/server/search-index/write";
import { startServer } from "../tests/support/server";
import { signIn } from "./console";
import { addTasks } from "./fill";
import { count, type Finding, seconds } from "./report";
import { type Lab, newInstall, usageOf } from "./rig";

const STORED = 100_000;
// V8 tidies its heap once, some 30 s after a start.
const SETTLE_MS = 60_000;
// The embedded database is maintained once a minute.
const IDLE_MS = 60_000;

/** The gzipped size of every script that the task list's page names, but those for browsers with no modules. */
async function scriptKilobytes(url: string): Promise<number> {
  const { cookie, slug } = await signIn(url);
  const page = await (await fetch(`${url}/w/${slug}/tasks`, { headers: { cookie } })).text();
  const named = page.replace(/<script[^>]* noModule[^>]*>/gi, "").match(/\/_next\/static\/[\w./~-]+\.js/g);
  if (!named) throw new Error("The task list's page names no script.");
  let bytes = 0;
  for (const script of new Set(named)) bytes += gzipSync(await (await fetch(url + script)).arrayBuffer()).length;
  return bytes / 1000;
}

export async function footprint(lab: Lab): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const kind of ["postgres", "embedded"] as const) {
    const { env } = await newInstall(lab, kind, async (owner) => {
      await addTasks(owner, STORED);
      // Tasks are indexed as they are made. A server with all of these still to index would not be idle.
      while (await indexBatch());
    });
    const began = performance.now();
    const server = await startServer(env);
    const restart = performance.now() - began;
    try {
      // Also loads the console's pages into the server, as its first visitor would.
      const kilobytes = await scriptKilobytes(server.url);
      await sleep(SETTLE_MS);
      const before = usageOf(server.pid);
      await sleep(IDLE_MS);
      const { cpuMs, megabytes } = usageOf(server.pid);
      const percent = (100 * (cpuMs - before.cpuMs)) / IDLE_MS;
      const [where, mostMegabytes] = kind === "embedded" ? [", embedded", 519] : ["", 242];
      findings.push(
        {
          work: `Idle with ${count(STORED)} tasks${where}`,
          measured: `${percent.toFixed(2)}% of a core, ${Math.round(megabytes)} MB`,
          target: [`1%, ${mostMegabytes} MB`, percent < 1 && megabytes <= mostMegabytes],
        },
        { work: `Restart to healthy${where}`, measured: seconds(restart), target: ["3 s", restart <= 3000] },
      );
      if (kind === "embedded") {
        const measured = `${Math.round(kilobytes)} kB gzipped`;
        findings.push({ work: "JavaScript for the task list", measured, target: ["292 kB", kilobytes <= 292] });
      }
    } finally {
      await server.stop();
    }
  }
  return findings;
}
