import { oncePerStep, type StepContext, type StepExtension } from "@/agent/extension";
import type { CallOutcome } from "@/agent/outcome";
import type { Outbound } from "@/agent/tool";
import { ownText } from "@/lib/quote";
import { inBatches } from "@/server/database/batches";
import { db } from "@/server/database/client";
import { givesAddress, passesOn } from "./addresses";
import { READ_GRANT } from "./read-grant";
import { freeHosts, saidByOwners } from "./server/free-hosts";
import { isInCleanFile, wasGiven } from "./server/given-addresses";
import {
  type ApprovalRequest,
  type Asked,
  askedBy,
  decisionOn,
  decisionOnWrite,
  refused,
  waitForApproval,
} from "./server/requests";
import { tellGrants } from "./server/tell-grants";

const WITHHELD = "This is a test run, so the call was not made. Carry on as if it had worked, and invent no result.";

/** Keyed by the run as one step read it, so that a script's calls share it. */
const saidTo = oncePerStep(inBatches((runs: readonly StepContext["run"][]) => saidByOwners(db(), runs)));

/** Whether a tool call may be made: a write by a task's run, or anything that could take private data outside. */
export const approvals: StepExtension = {
  name: "approvals",
  prompt: async ({ run }) => ({ situation: [await tellGrants(run)] }),
  async aroundTool(context, checked, proceed) {
    const { tool, input, effect } = checked;
    const asked = askedBy(context, checked);
    const stopped =
      effect.kind === "write" && (await stopWrite(context, { ...asked, scope: effect.scope ?? "" }, effect.asksInChat));
    if (stopped) return stopped;
    const outbound = context.privateData.sources.size > 0 ? (tool.sends?.(input) ?? []) : [];
    return outbound.length > 0 ? guardSending(context, asked, outbound, proceed) : proceed();
  },
};

/** A test run shows its owner the grant that the call would have needed. `tool` is the grant's, if it is another. */
function withheld(text: string, grant: { tool?: string; scope: string }): CallOutcome {
  return { result: { text, isError: false, meta: { withheld: grant } } };
}

/** What happens in place of a write, if anything. */
async function stopWrite(
  { run, clock }: StepContext,
  request: ApprovalRequest,
  asksInChat = false,
): Promise<CallOutcome | null> {
  if (run.origin === "test") return withheld(WITHHELD, { scope: request.scope });
  // In chat someone is watching. A task's run needs approval to write, however it was started.
  const decision = run.taskId || asksInChat ? await decisionOnWrite(run, request) : "allowed";
  if (decision === "allowed") return null;
  if (decision !== "ask") return refused(decision);
  return waitForApproval(request, { code: "needsApproval", values: { tool: ownText(request.tool) } }, clock());
}

/** Lets the call go only to addresses that can't carry the run's private data, or to hosts that may have it. */
async function guardSending(
  context: StepContext,
  asked: Asked,
  outbound: Outbound[],
  proceed: () => Promise<CallOutcome>,
): Promise<CallOutcome> {
  const { run, conversation, privateData, clock } = context;
  const sources = [...privateData.sources];
  const said = await saidTo(run);
  const isSaid = ({ url, isAlone }: Outbound): boolean => isAlone && givesAddress(said, url);
  if (outbound.every(isSaid)) return proceed();
  // Its owner has seen this very call.
  if ((await decisionOn(run.taskId, asked, () => false)) === "allowed") return proceed();

  async function stopAt(url: URL, isRedirect: boolean): Promise<CallOutcome> {
    const scope = url.host;
    if (run.origin === "test") {
      const text = `This run holds private data, so reading ${scope} needs its owner's approval. ${WITHHELD}`;
      return withheld(text, { tool: READ_GRANT, scope });
    }
    const decision = await decisionOn(run.taskId, asked, (earlier) => earlier.scope === scope);
    if (typeof decision === "object") return refused(decision);
    const privateRead = { sources, address: url.href, isRedirect };
    return waitForApproval({ ...asked, scope, privateRead }, { code: "needsApprovalToRead" }, clock());
  }

  const isFree = freeHosts(run, said, sources);
  const isGiven = oncePerStep(async ({ url, isAlone }: Outbound) => isAlone && wasGiven(run, conversation.id, url));
  // Whether these were given takes several queries to tell, and matters only if they redirect.
  const toFreeHosts: Outbound[] = [];
  for (const sent of outbound.filter((sent) => !isSaid(sent))) {
    const { url, isAlone } = sent;
    if (await isFree(url)) toFreeHosts.push(sent);
    else if (!(await isGiven(sent)) && !(isAlone && (await isInCleanFile(conversation.id, url))))
      return stopAt(url, false);
  }

  let barred: URL | undefined;
  // Headers follow a redirect, and a host that the owner trusts may send its visitors wherever it is told to.
  privateData.checkRedirect = async (next, cookies) => {
    for (const sent of toFreeHosts) {
      const carriesNothing = sent.isAlone && !passesOn(sent.url, next, cookies);
      if (carriesNothing || (await isFree(next)) || (await isGiven(sent))) continue;
      barred = next;
      throw new Error("The redirect needs approval.");
    }
  };
  const outcome = await proceed();
  // Only a read follows redirects, so it can be made again from the start once it is approved.
  return barred ? { ...(await stopAt(barred, true)), activeMs: outcome.activeMs } : outcome;
}
