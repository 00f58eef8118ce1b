import type { Actor } from "@/access/actor";
import type { ById } from "@/lib/schemas";
import { streamChanges } from "@/server/change-stream";
import { getPlan } from "./read";

/**
 * Server-sent events, each holding the plan: one at once, and one at every change. `actorNow` is asked before each
 * look, and the stream ends once the conversation is out of its reach.
 */
export async function streamPlan(
  actor: Actor,
  input: ById,
  actorNow: () => Promise<Actor | null>,
): Promise<ReadableStream<string>> {
  // So that a refusal is an ordinary error, and not an empty stream.
  await getPlan(actor, input);
  let sent = "";
  return streamChanges(actor.workspaceId, async () => {
    const caller = await actorNow();
    if (!caller) return null;
    const data = JSON.stringify(await getPlan(caller, input));
    if (data === sent) return { data: null };
    sent = data;
    return { data };
  });
}
