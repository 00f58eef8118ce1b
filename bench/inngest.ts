// A crowd of agent runs and one of scripts through a real Inngest, each beside the built-in runner.
import { startRealInngest } from "../tests/support/inngest-program";
import { startMockModel } from "../tests/support/mock-model";
import { serveOnLoopback } from "../tests/support/net";
import { sql } from "../tests/support/postgres";
import { programs } from "../tests/support/programs";
import { addTasks, timeToLastResult } from "./fill";
import { count, type Finding, seconds, times } from "./report";
import { type Lab, makeAllDue, newInstall, withServer } from "./rig";

const TASKS = 500;
const SCRIPT_CALLS = 3;
/** The most functions a second that Inngest ran on two cores, which was the limit when each run took one or more. */
const FORMER_RATE = 12;

type Settings = Record<string, string>;

async function timeCrowd(lab: Lab, script: string | undefined, settings: Settings): Promise<number> {
  const install = await newInstall(lab, "postgres", (owner) => addTasks(owner, TASKS, { type: "agent", script }));
  return withServer({ ...install.env, ...settings }, async () =>
    timeToLastResult(install, await makeAllDue(install), TASKS),
  );
}

export async function inngest(lab: Lab): Promise<Finding[]> {
  const program = programs.inngest;
  if (!program) {
    console.log("Left out Inngest: no inngest program was found.");
    return [];
  }
  let calls = 0;
  const service = await serveOnLoopback((_request, response) => response.end(String(calls++)));
  const model = await startMockModel();
  const settings = { ...model.env, CARILLON_ALLOWED_HOSTS: "127.0.0.1" };
  const call = `await tools.http_request({ method: "GET", url: "${service.url}" });`;

  const compare = async (work: string, script?: string): Promise<Finding> => {
    const server = await startRealInngest(program, lab.scratch, lab.postgresUrl);
    const driven = await timeCrowd(lab, script, { ...settings, ...server.env }).finally(server.stop);
    const [{ functions }] = await sql(server.databaseUrl() ?? "", "SELECT count(*) AS functions FROM function_runs");
    const runner = await timeCrowd(lab, script, settings);
    const rate = (1000 * TASKS) / driven;
    return {
      work: `${count(TASKS)} ${work} at one instant, through Inngest`,
      measured: `${seconds(driven)}, ${Math.round(rate)} a second, in ${functions} functions`,
      beside: `the runner ${seconds(runner)}`,
      target: script
        ? undefined
        : [`3× the former ${FORMER_RATE} a second (${times(rate, FORMER_RATE)})`, rate >= 3 * FORMER_RATE],
    };
  };

  try {
    const findings = [
      await compare("agent tasks"),
      await compare("scripts of three calls", `${call.repeat(SCRIPT_CALLS)} return "Done";`),
    ];
    // Under each of the two drivers.
    if (model.requests.length !== 2 * TASKS || calls !== 2 * TASKS * SCRIPT_CALLS)
      throw new Error(`The model was asked ${model.requests.length} times, and the service ${calls}.`);
    return findings;
  } finally {
    await Promise.all([model.stop(), service.stop()]);
  }
}
