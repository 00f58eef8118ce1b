import { authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { loadConversation } from "@/access/conversations";
import { changeQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { toPlanView } from "../changes";
import { isHeldByTask } from "../gate";
import { briefOf, isOpen } from "../plan";
import { newSubtask, reopened, replacing, revised, withOpenSubtasks } from "../rules";
import type { ChangedPlan, EditPlan, RecoverPlan, Subtask } from "../schema";
import { commitPlans } from "./commit";
import { checkAsker, loadToChange } from "./decide";
import { checkPlansOn, findPlan, findPlanRun, loadPlan, settingsFor } from "./load";
import { mayCancelAll } from "./permissions";
import { privateDataOfPlans } from "./private-plans";
import { cancelRequests } from "./requests";
import { showingNow } from "./shown";

/** Makes a new version, which needs approval like any other. */
export function editPlan(caller: Caller, input: EditPlan): Promise<ChangedPlan> {
  const now = caller.clock();
  return changeQueue(async (tx) => {
    const { conversation, plan } = await loadToChange(tx, caller, input);
    checkAsker(caller, plan);
    const { maxSubtasks: limit, needUserConfirm } = await settingsFor(tx, conversation);

    const unused = new Map(plan.subtasks.filter(isOpen).map((subtask) => [subtask.key, subtask]));
    const open = input.subtasks.map(({ key, ...brief }, place): Subtask => {
      if (key === undefined) return newSubtask(brief, plan.version + 1, place);
      const before = unused.get(key);
      if (!before) throw new AppError("conflict", "plans.errors.notOpen", { field: `subtasks.${place}.key` });
      unused.delete(key);
      return { ...before, ...briefOf(brief) };
    });
    const subtasks = withOpenSubtasks(plan, open);
    if (subtasks.length === 0 || subtasks.length > Math.max(limit, plan.subtasks.length))
      throw new AppError("invalid", "plans.errors.subtaskCount", { field: "subtasks", values: { limit } });

    const drafting = { draftedIn: null, approved: plan.approved && !needUserConfirm };
    const edited = { ...revised(plan, { subtasks }, drafting), shown: await showingNow(tx, conversation.id) };
    await commitPlans(tx, [edited], null, now);
    return { plan: toPlanView(edited) };
  });
}

/** Whoever recovers a plan is its asker from then on. */
export function recoverPlan(caller: Caller, { id, planId }: RecoverPlan): Promise<ChangedPlan> {
  const now = caller.clock();
  return changeQueue(async (tx) => {
    const conversation = await loadConversation(tx, caller, id);
    authorize(caller, "chat");
    const { needUserConfirm } = await checkPlansOn(tx, conversation);
    const archived = await loadPlan(tx, conversation.id, planId);
    if (isOpen(archived)) throw new AppError("conflict", "plans.errors.alreadyCurrent", { field: "planId" });

    const latest = await findPlan(tx, { conversationId: conversation.id });
    if (isHeldByTask(await findPlanRun(tx, latest))) throw new AppError("conflict", "plans.errors.busy");
    if (!(await mayCancelAll(tx, caller, conversation, latest)))
      throw new AppError("forbidden", "plans.errors.othersOpen");
    await cancelRequests(tx, { conversationId: conversation.id }, now);
    const origin = { askerId: caller.userId, runId: null, draftedIn: null, approved: !needUserConfirm };
    const plan = { ...reopened(archived, origin, latest), shown: await showingNow(tx, conversation.id) };
    await commitPlans(tx, replacing(latest, plan), null, now);
    const privateData = await privateDataOfPlans(tx, conversation);
    await tx.conversation.update({ where: { id: conversation.id }, data: { privateData } });
    return { plan: toPlanView(plan) };
  });
}
