// Many script tasks at once, beside DBOS, which also journals each call in PostgreSQL.
import { serveOnLoopback } from "../tests/support/net";
import { createDatabase, sql } from "../tests/support/postgres";
import { addTasks, timeToLastResult } from "./fill";
import { count, type Finding, seconds, times } from "./report";
import { type Lab, makeAllDue, newInstall, withServer } from "./rig";
import { timePeer } from "./time-peer";

const SCRIPT_TASKS = 1000;
const PATHS = ["orders", "refunds", "tickets"];

export async function scripts(lab: Lab): Promise<Finding[]> {
  let requests = 0;
  const source = await serveOnLoopback((_request, response) => {
    requests += 1;
    response.setHeader("content-type", "application/json").end('{"count":7}');
  });
  try {
    const addresses = PATHS.map((path) => `${source.url}/${path}`);
    const calls = addresses.map(
      (url) => `total += JSON.parse((await tools.http_request({ method: "GET", url: "${url}" })).text).count;`,
    );
    const script = ["let total = 0;", ...calls, 'return total + " in all.";'].join("\n");
    const install = await newInstall(lab, "postgres", (owner) =>
      addTasks(owner, SCRIPT_TASKS, { type: "agent", script, onScriptError: "fail" }),
    );
    const ours = await withServer({ ...install.env, CARILLON_ALLOWED_HOSTS: "127.0.0.1" }, async () =>
      timeToLastResult(install, await makeAllDue(install), SCRIPT_TASKS),
    );
    const [{ right }] = await sql(install.url, "SELECT count(*)::int AS right FROM runs WHERE output = '21 in all.'");
    const systemDatabaseUrl = await createDatabase(lab.postgresUrl);
    const dbos = await timePeer("dbos-workflows", { systemDatabaseUrl, addresses, workflows: SCRIPT_TASKS });
    if (right !== SCRIPT_TASKS || requests !== 2 * SCRIPT_TASKS * PATHS.length)
      throw new Error(`${right} results were right, after ${requests} requests.`);
    return [
      {
        work: `${count(SCRIPT_TASKS)} script tasks with three journalled calls each`,
        measured: seconds(ours),
        beside: `DBOS's workflows of three steps ${seconds(dbos)}`,
        target: [`twice as fast (${times(dbos, ours)})`, 2 * ours <= dbos],
      },
    ];
  } finally {
    await source.stop();
  }
}
