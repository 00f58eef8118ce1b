// Many agent runs at once, against a mock model in this process.
import { setTimeout as sleep } from "node:timers/promises";
import { startMockModel } from "../tests/support/mock-model";
import { addTasks, timeToLastResult } from "./fill";
import { count, type Finding, ms, percentile, seconds, timed, times } from "./report";
import { type Lab, makeAllDue, momentWhen, newInstall, withServer } from "./rig";
import { timePeer } from "./time-peer";

const AGENT_TASKS = 1000;
const STREAMS = 500;
const STREAM_WORDS = 200;
const WORD_APART_MS = 200;

export async function agents(lab: Lab): Promise<Finding[]> {
  const model = await startMockModel();
  try {
    const install = await newInstall(lab, "postgres", (owner) => addTasks(owner, AGENT_TASKS, { type: "agent" }));
    const ours = await withServer({ ...install.env, ...model.env }, async () =>
      timeToLastResult(install, await makeAllDue(install), AGENT_TASKS),
    );
    const bare = await timePeer("bare-loop", {
      baseURL: model.env.OPENAI_BASE_URL,
      body: model.requests[0]?.body,
      calls: AGENT_TASKS,
    });
    return [
      {
        work: `${count(AGENT_TASKS)} agent tasks at one instant`,
        measured: seconds(ours),
        beside: `a bare loop ${seconds(bare)}`,
        target: [`within 1.3× (${times(ours, bare)})`, ours <= 1.3 * bare],
      },
    ];
  } finally {
    await model.stop();
  }
}

export async function streams(lab: Lab): Promise<Finding[]> {
  const model = await startMockModel(() => ({ text: "word ".repeat(STREAM_WORDS), wordApartMs: WORD_APART_MS }));
  // One workspace's tasks get only a share of a model's cap.
  const room = { CARILLON_MAX_RUNNING: String(STREAMS), CARILLON_MODEL_MAX_CALLS: String(2 * STREAMS) };
  try {
    const install = await newInstall(lab, "postgres", (owner) => addTasks(owner, STREAMS, { type: "agent" }));
    const answers = await withServer({ ...install.env, ...model.env, ...room }, async ({ api }) => {
      const ask = async (): Promise<void> => {
        if ((await api("GET", "/tasks?limit=50")).status !== 200) throw new Error("The task list was refused.");
      };
      await ask();
      const ending = timeToLastResult(install, await makeAllDue(install), STREAMS);
      await momentWhen(async () => model.requests.length >= STREAMS);
      const firstEnds = (model.requests[0]?.receivedAt ?? 0) + STREAM_WORDS * WORD_APART_MS;
      const taken: number[] = [];
      for (; Date.now() < firstEnds; await sleep(50)) taken.push(await timed(ask));
      await ending;
      if (taken.length === 0) throw new Error("The first stream ended before the last began.");
      return taken;
    });
    const p95 = percentile(answers, 0.95);
    const measured = `all finish; the task list's p95 is ${ms(p95)}`;
    return [{ work: `${STREAMS} runs streaming at once`, measured, target: ["250 ms", p95 <= 250] }];
  } finally {
    await model.stop();
  }
}
