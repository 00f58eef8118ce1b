// Takes one task through its life on the real engine and services, leaping from each due time to the next.
import { isDeepStrictEqual } from "node:util";
import type { Actor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { claimDue } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { keepUp } from "@/engine/upkeep/upkeep";
import { learnScript } from "@/features/learning/server/learn";
import { acceptProposal, getProposal } from "@/features/learning/server/proposals";
import { getLearningStatus } from "@/features/learning/server/status";
import { nextFires } from "@/features/schedules/fires";
import { createTask } from "@/features/tasks/server/create";
import { getReport } from "@/features/usage/server/report";
import { db } from "@/server/database/client";
import { DAY_MS } from "../jobs/job";
import type { MockModel } from "../mock-model";
import { tokensIn, tokensOut } from "../tokens";
import type { ChangingJob } from "./jobs";

const HOUR_MS = 3_600_000;
/** A Monday in the past. */
const START = new Date("2024-03-04T00:00:00Z");
/** How long the owner takes to act on an offer or an alert. */
const OWNER_DELAY_HOURS = 4;

/** A task on a job, with a clock of its own. `tokens` is what the model's server has counted, in and out. */
export async function startTask(actor: Actor, model: MockModel, job: ChangingJob, start: Date) {
  let now = start;
  let tokens = 0;
  let modelError: unknown;
  const owner = () => callerOf(actor, now);
  const task = await createTask(owner(), await job.setUp(owner()));

  model.script = async (request) => {
    model.requests.length = 0;
    try {
      const reply = await job.model(request);
      const usage = { prompt_tokens: tokensIn(request), completion_tokens: tokensOut(reply) };
      tokens += usage.prompt_tokens + usage.completion_tokens;
      return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
    } catch (error) {
      modelError = error;
      return { status: 400 };
    }
  };

  /** Starts the queued runs, and takes them to their end. */
  async function work() {
    while (await startRuns(() => now));
    for (const { id } of await db().run.findMany({ where: { status: "running" }, select: { id: true } }))
      while (await advanceRun(id, () => now));
    if (modelError) throw modelError;
  }

  return {
    task,
    owner,
    tokens: () => tokens,
    async fire(dueAt: Date, hasNewFormat = false) {
      now = dueAt;
      const expected = await job.advanceTo(dueAt, hasNewFormat);
      await claimDue(now);
      await work();
      const run = await db().run.findFirstOrThrow({ where: { taskId: task.id, scheduledFor: dueAt } });
      // Its fix is tried in a run of its own.
      if (run.madeBy === "rescue") await work();
      const figures = run.quiet || run.output === null ? null : await job.figuresIn(run.output);
      return { run, expected, isRight: run.status === "succeeded" && isDeepStrictEqual(figures, expected) };
    },
    async learn(at: Date) {
      now = at;
      await learnScript(owner(), task);
      await work();
    },
    async accept(at: Date) {
      now = at;
      const { proposal } = await getProposal(owner(), task);
      if (!proposal?.isProven) throw new Error(`There is no proven script to accept: ${JSON.stringify(proposal)}`);
      await acceptProposal(owner(), { taskId: task.id, id: proposal.id });
    },
  };
}

export type Scenario = {
  days: number;
  /** The source has its new format from then on. */
  changesAfterDays?: number;
  /** When the owner has the script written. */
  learns: "never" | "atOffer" | "afterFirstRun";
};

type Spending = { runs: number; tokens: number };
export type Cycle = {
  /** A rescue includes the trial of its fix. */
  spent: Record<"agent" | "learning" | "rescue" | "script", Spending>;
  fires: number;
  tokens: number;
  wrong: object[];
  /** What the Usage page says of scripts. */
  usage: { savedTokens: number | null; spentTokens: number };
};

export async function runCycle(actor: Actor, model: MockModel, job: ChangingJob, scenario: Scenario): Promise<Cycle> {
  const { days, changesAfterDays = Number.POSITIVE_INFINITY, learns } = scenario;
  const end = new Date(+START + days * DAY_MS);
  const { task, owner, tokens, fire, learn, accept } = await startTask(actor, model, job, START);
  const none = () => ({ runs: 0, tokens: 0 });
  const spent = { agent: none(), learning: none(), rescue: none(), script: none() };
  const wrong: object[] = [];
  let counted = 0;
  function count(kind: keyof typeof spent) {
    spent[kind].runs += 1;
    spent[kind].tokens += tokens() - counted;
    counted = tokens();
  }

  async function hasNewsForOwner() {
    const { offer, proposal, canLearn } = await getLearningStatus(owner(), task);
    return spent.learning.runs > 0 ? proposal : { never: false, atOffer: offer, afterFirstRun: canLearn }[learns];
  }

  const dueTimes = nextFires(task.schedule, { after: START, anchor: START, count: days * 96 }).filter(
    (due) => due <= end,
  );
  let ownerActsAt: Date | undefined;
  for (const dueAt of dueTimes) {
    if (ownerActsAt < dueAt) {
      if (spent.learning.runs === 0) {
        await learn(ownerActsAt);
        count("learning");
      }
      await accept(ownerActsAt);
      ownerActsAt = undefined;
    }
    const { run, expected, isRight } = await fire(dueAt, +dueAt >= +START + changesAfterDays * DAY_MS);
    count(run.madeBy ?? "agent");
    if (!isRight) wrong.push({ dueAt, expected, output: run.output, reason: run.reason });
    if (run.madeBy !== "script" && !ownerActsAt && (await hasNewsForOwner()))
      ownerActsAt = new Date(+dueAt + OWNER_DELAY_HOURS * HOUR_MS);
    if (run.madeBy !== "script" || +dueAt % (12 * HOUR_MS) === 0) await keepUp(dueAt);
  }

  await keepUp(end);
  const [from, to] = [START, end].map((date) => date.toISOString().slice(0, 10));
  const { savings } = await getReport(callerOf(actor, end), { from, to, sort: "tokens", limit: 1 });
  return { spent, fires: dueTimes.length, tokens: tokens(), wrong, usage: savings };
}

/** What the Usage page should say: every later fire at the mean of the task's agent runs, less what was spent since. */
export function savedIn({ spent: { agent }, fires, tokens }: Cycle): number {
  return Math.round((fires * agent.tokens) / agent.runs) - tokens;
}
