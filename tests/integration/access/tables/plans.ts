import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { getPlan, listEarlierPlans } from "@/features/plans/server/read";
import { savePlan } from "@/features/plans/server/saved-plans";
import { runTaskNow } from "@/features/tasks/server/change";
import { finish, givenTask, tick } from "../../../support/app";
import { planner, plansOn } from "../../../support/plans";
import { call } from "../../../support/scripts";
import { AUTHOR, AUTHOR_AND_ADMINS, hidden, id, type Row, TEAM } from "../row";
import { INTERNAL, PRIVATE, type World } from "../world";

export async function extend({ actors: { admin, member }, shared }: World, { model }) {
  async function say(id: string, text: string, subtask: string) {
    model.script = planner([subtask]);
    const { runId } = await sendMessage(member, { id, text });
    await tick(new Date());
    await finish(runId);
  }
  await plansOn(admin);
  const planned = await createConversation(member, {});
  await say(planned.id, "/plan one. Execute the plan", PRIVATE);
  await say(planned.id, "/plan two", PRIVATE);
  await say(shared.id, "/plan three", INTERNAL);
  const [donePlan] = (await listEarlierPlans(member, { id: planned.id, limit: 1 })).items;

  const planTask = await givenTask(member, {}, new Date());
  await savePlan(member, { id: planTask.id, conversationId: planned.id, planId: donePlan.id, grants: [] });
  model.script = () => call("report_failure", { reason: "Down" });
  const failedRun = await runTaskNow(member, planTask);
  await tick(new Date());
  await finish(failedRun.id);
  return { planned, donePlan, planTask, failedRun, version: (await getPlan(member, planned)).plan.version };
}

const current =
  (more = {}) =>
  (world) => ({ id: world.planned.id, version: world.version, ...more });
const subtasks = [{ name: "Another" }];

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "plans.current", rest: "GET /conversations/{id}/plan", input: id("planned"), ...hidden },
  { trpc: "plans.current", input: id("shared"), may: TEAM },
  { rest: "GET /conversations/{id}/plan/stream", input: id("planned"), ...hidden },
  { trpc: "plans.earlier", rest: "GET /conversations/{id}/plan/history", input: id("planned"), ...hidden },
  { trpc: "plans.approve", rest: "POST /conversations/{id}/plan/approve", input: current(), ...hidden },
  { trpc: "plans.approve", input: id("shared", { version: 1 }), may: AUTHOR },
  { trpc: "plans.abandon", rest: "POST /conversations/{id}/plan/abandon", input: current(), ...hidden },
  { trpc: "plans.abandon", input: id("shared"), may: AUTHOR_AND_ADMINS },
  { trpc: "plans.edit", rest: "PATCH /conversations/{id}/plan", input: current({ subtasks }), ...hidden },
  { trpc: "plans.edit", input: id("shared", { version: 1, subtasks }), may: AUTHOR },
  { trpc: "plans.recover", rest: "POST /conversations/{id}/plan/recover", input: (world) => ({ id: world.planned.id, planId: world.donePlan.id }), ...hidden },
  { trpc: "plans.saved", rest: "GET /tasks/{id}/plan", input: id("planTask"), may: TEAM },
  { trpc: "plans.save", rest: "POST /tasks/{id}/plan", input: (world) => ({ id: world.task.id, conversationId: world.planned.id, planId: world.donePlan.id }), may: AUTHOR },
  { trpc: "plans.removeSaved", rest: "DELETE /tasks/{id}/plan", input: id("planTask"), may: AUTHOR },
  { trpc: "plans.ofRun", rest: "GET /runs/{id}/plan", input: id("failedRun"), may: TEAM },
  { trpc: "plans.resume", rest: "POST /runs/{id}/resume", input: id("failedRun"), may: AUTHOR },
  { trpc: "approvals.grant", rest: "POST /tasks/{taskId}/grants", input: (world) => ({ taskId: world.task.id, grants: [{ tool: "pause_task" }] }), may: AUTHOR },
];
