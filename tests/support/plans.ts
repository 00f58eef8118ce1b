import type { Actor } from "@/access/actor";
import { DEFAULT_HINTS } from "@/features/agents/plan-settings";
import { updateAgent } from "@/features/agents/server/agents";
import type { ModelReply, ModelRequest } from "./mock-model";
import { call } from "./scripts";

export const plansOn = (admin: Actor, plan: object = {}) =>
  updateAgent(admin, { id: "default", plan: { enabled: true, ...plan } });

export const createPlan = (...names: string[]) =>
  call("create_plan", {
    name: "Tidy the docs",
    description: "Bring them up to date",
    expected_outcome: "Nothing is missing",
    subtasks: names.map((name) => ({ name, description: `Do ${name}`, expected_outcome: `${name} is done` })),
  });

export const finishSubtask = (index: number) =>
  call("finish_subtask", { subtask_idx: index, subtask_outcome: `Outcome ${index}` });

export const finishPlan = (state = "done") => call("finish_plan", { state, outcome: "All there" });

export const reviseSubtask = (index: number, name: string, action = "revise") =>
  call("revise_current_plan", { subtask_idx: index, action, subtask: { name } });

/** Several calls in one model turn. */
export const together = (...replies: ReturnType<typeof call>[]) => ({
  toolCalls: replies.flatMap(({ toolCalls }) => toolCalls),
});

/** The plan as the model was shown it. */
export function planIn({
  briefing,
}: ModelRequest): { state: string; subtasks: { name: string; state: string }[] } | null {
  const told = (label: string) =>
    briefing.split("\n\n").flatMap((line) => (line.startsWith(label) ? JSON.parse(line.slice(label.length)) : []));
  const plan = told("The plan: ").at(-1);
  if (!plan) return null;
  const latest = (index: number) => told("Subtask: ").findLast(({ subtask_idx }) => subtask_idx === index);
  return { ...plan, subtasks: Array.from({ length: plan.subtask_count }, (_, index) => latest(index)) };
}

/** The latest hint on the plan. Nothing else that is told starts as a hint does. */
export const hintIn = ({ briefing }: ModelRequest) =>
  briefing.split("\n\n").findLast((line) => Object.values(DEFAULT_HINTS).some((hint) => line.startsWith(hint)));

/** A model that follows its hints: it plans `names`, presents them, and makes `work`'s calls for each subtask. */
export const planner =
  (names: string[], work: (index: number) => ReturnType<typeof call>[] = () => []) =>
  (request: ModelRequest): ModelReply => {
    const plan = planIn(request);
    if (!plan) return createPlan(...names);
    if (hintIn(request)?.includes("awaits the user's approval")) return "Here is the plan. Shall I proceed?";
    if (plan.state === "done") return "Everything is done.";
    const index = plan.subtasks.findIndex(({ state }) => state === "todo" || state === "in_progress");
    return index < 0 ? finishPlan() : together(...work(index), finishSubtask(index));
  };
