import { isDeepStrictEqual } from "node:util";
import { type Effect, failure, type Outbound, type Tool, type ToolCall, type ToolResult } from "@/agent/tool";
import { givesAddress, passesOn } from "@/features/approvals/addresses";
import { READ_GRANT } from "@/features/approvals/read-grant";
import { loadFreeHosts, saidByOwner } from "@/features/approvals/server/free-hosts";
import { isInCleanFile, wasGiven } from "@/features/approvals/server/given-addresses";
import { type ApprovalRequest, checkLeave, decisionOn } from "@/features/approvals/server/leave";
import { scopeOf } from "@/features/sandbox/server/private-files";
import { db } from "@/server/database/client";
import type { StepContext } from "./step-context";

// Whether a tool call may be made: a write by a task's run, or anything that could take private data outside.

const WITHHELD = "This is a test run, so the call was not made. Carry on as if it had worked, and invent no result.";
const REFUSALS = {
  denied: "The run's owner denied this call, so it was not made. Don't try it again in this run.",
  expired: "Nobody approved this call within a day, so it was not made. Don't try it again in this run.",
};

/** What happens in place of a call. */
export type Stop = { result: ToolResult } | { request: ApprovalRequest };

/** With `redirects`, the call may be made, but may be stopped half-way. */
type Permit = {
  stop?: Stop;
  redirects?: { mayFollow(next: URL, cookies: string): boolean; stopAt(next: URL): Promise<Stop> };
};

type PlannedCall = { index: number; call: ToolCall; tool: Tool; input: unknown; effect: Effect };

export async function permitFor(context: StepContext, planned: PlannedCall): Promise<Permit> {
  const { run, privateData } = context;
  const { index, call, tool, input, effect } = planned;
  const asked = { runId: run.id, stepIndex: index, tool: tool.name, input: call.input };

  if (effect.kind === "write") {
    const scope = effect.scope ?? "";
    if (run.origin === "test") return { stop: { result: { text: WITHHELD, isError: false, withheld: { scope } } } };
    // In chat someone is watching. A task's run needs approval to write, however it was started.
    const leave = run.taskId ? await checkLeave(run.taskId, { ...asked, scope }) : "allowed";
    if (leave === "ask") return { stop: { request: { ...asked, scope } } };
    if (leave !== "allowed") return { stop: { result: failure(REFUSALS[leave]) } };
  }

  const outbound = privateData.sources.size > 0 ? (tool.sends?.(input) ?? []) : [];
  return outbound.length > 0 ? permitToSend(context, asked, outbound) : {};
}

async function permitToSend(
  context: StepContext,
  asked: Omit<ApprovalRequest, "scope">,
  outbound: Outbound[],
): Promise<Permit> {
  const { run, conversation } = context;
  const sources = [...context.privateData.sources];
  // Its owner has seen this very call.
  if ((await decisionOn(run.taskId, asked, () => false)) === "allowed") return {};

  async function stopAt(url: URL, isRedirect: boolean): Promise<Stop> {
    const scope = url.host;
    if (run.origin === "test") {
      const text = `This run holds private data, so reading ${scope} needs its owner's approval. ${WITHHELD}`;
      return { result: { text, isError: false, withheld: { tool: READ_GRANT, scope } } };
    }
    const decision = await decisionOn(run.taskId, asked, (earlier) => earlier.scope === scope);
    if (decision === "denied" || decision === "expired") return { result: failure(REFUSALS[decision]) };
    return { request: { ...asked, scope, privateRead: { sources, address: url.href, isRedirect } } };
  }

  const said = await saidByOwner(db(), run);
  const isFree = await loadFreeHosts(run, said, sources);
  const composed: Outbound[] = [];
  for (const sent of outbound) {
    const { url, isAlone } = sent;
    if (sent.readsOn && wasSentBefore(context, asked)) continue;
    if (isAlone && (givesAddress(said, url) || (await wasGiven(run, conversation.id, url)))) continue;
    if (isFree(url)) composed.push(sent);
    else if (!isAlone || !(await isInCleanFile(scopeOf(conversation), url))) return { stop: await stopAt(url, false) };
  }

  // Headers follow a redirect, and a host that the owner trusts may send its visitors wherever it is told to.
  const mayFollow = (next: URL, cookies: string): boolean =>
    isFree(next) || composed.every(({ url, isAlone }) => isAlone && !passesOn(url, next, cookies));
  return { redirects: { mayFollow, stopAt: (next) => stopAt(next, true) } };
}

/** Asking for the next part of a long page sends the same request again, and so nothing new. */
function wasSentBefore({ steps }: StepContext, { tool, input }: Pick<ApprovalRequest, "tool" | "input">): boolean {
  const request = (given: unknown): unknown => ({ ...(given as object), part: null });
  return steps.some(
    (step) =>
      step.kind === "tool" &&
      step.name === tool &&
      step.content.result?.isError === false &&
      !step.content.result.withheld &&
      isDeepStrictEqual(request(step.content.call.input), request(input)),
  );
}
