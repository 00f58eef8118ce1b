// Tasks whose script does the agent's two writes, and what must hold of them.
import type { Run } from "@/generated/prisma/client";
import type { ScriptStep } from "@/ledger/steps";
import { db } from "@/server/database/client";
import type { PlannedTask } from "./tasks";

export const QUESTION = "A word for";
const ON_PURPOSE = "Broken on purpose";

/** Where a fire's writes go. The agent that rescues it asks for the very same ones. */
export const pathOf = (name: string, due: Date) =>
  `/${encodeURIComponent(`${name} ${due.toISOString().slice(0, 16).replace("T", " ")}`)}`;

/** Its read holds the model's word, the clock and a random number, so a replay that changed any would diverge. */
export const scriptFor = (name: string, serviceUrl: string, breaks: boolean) => `
const fire = "${name} " + dates.format(run.dueAt, "yyyy-MM-dd HH:mm");
const url = "${serviceUrl}/" + encodeURIComponent(fire);
state.fires = [...(state.fires ?? []), run.dueAt];
await tools.http_request({ method: "POST", url: url + "/0" });
const word = await ask("${QUESTION} " + fire);
await tools.http_request({ method: "GET", url: url + "?" + [word, Date.now(), Math.random()] });
if (${breaks}) throw new Error("${ON_PURPOSE}");
await tools.http_request({ method: "POST", url: url + "/1" });
return "Done with " + fire;`;

export async function checkScripts(tasks: PlannedTask[], writes: Set<string>, hasClockMoved: boolean) {
  const faults: string[] = [];
  for (const { id: taskId, name, script } of tasks) {
    if (!script) continue;
    const runs = await db().run.findMany({
      where: { taskId, finishedAt: { not: null } },
      include: { steps: { where: { kind: "script" } } },
      orderBy: { finishedAt: "asc" },
    });
    for (const run of runs)
      for (const fault of faultsOf(run, run.steps as unknown as ScriptStep[], script.breaks, writes))
        faults.push(`${name} at ${run.scheduledFor.toISOString()} ${fault}`);

    const state = await db().scriptState.findUnique({ where: { taskId } });
    // A clock that went back has dated the runs out of their order.
    const listed = (times: string[]) => String(hasClockMoved ? times.toSorted() : times);
    const kept = listed(JSON.parse(state?.json ?? "{}").fires ?? []);
    const made = runs.filter(({ status, madeBy }) => status === "succeeded" && madeBy === "script");
    const expected = listed(made.map(({ scheduledFor }) => scheduledFor.toISOString()));
    if (kept !== expected) faults.push(`${name} has [${kept}] in its state, and its script succeeded at [${expected}]`);
  }
  return faults;
}

function* faultsOf(run: Run, steps: ScriptStep[], breaks: boolean, writes: Set<string>) {
  const { failure } = steps[0]?.content ?? {};
  if (steps.length > 1) yield `began its script ${steps.length} times`;
  if (failure?.code === "scriptFailed") {
    if (run.madeBy !== "rescue") yield "was not rescued";
    // A write that a kill cut off is the one other cause.
    if (!new RegExp(`${ON_PURPOSE}|outcome is unknown`).test(failure.quote)) yield `failed with: ${failure.quote}`;
  }
  if (run.status !== "succeeded") return;
  if (run.madeBy !== (failure ? "rescue" : "script") || (breaks && !failure)) yield `says it was made by ${run.madeBy}`;
  const path = pathOf(run.taskName, run.scheduledFor);
  if (!failure && ![0, 1].every((n) => writes.has(`${path}/${n}`))) yield "succeeded without both of its writes";
}
