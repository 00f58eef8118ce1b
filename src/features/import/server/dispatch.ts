import type { Actor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import { adapterOf } from "@/adapters/adapters";
import { usableBy } from "@/features/channels/server/destinations";
import type { TargetInput } from "@/features/tasks/settings";
import type { Channel, Chat } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { LockedTx } from "@/ledger/lock";
import type { Destination } from "@/lib/destination";
import type { AppError } from "@/lib/errors";
import type { Database } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { settings } from "@/server/settings";
import type { Job } from "../job";
import { type Note, refusal } from "../notes";

/** Where a job's results go. `obstacle` says why they can't go where it asks. */
export type Route = { deliverTo: Destination[]; chatConversationId?: string; obstacle?: AppError; notes?: Note[] };

/** For these, QwenPaw keeps only the last 8 characters of an id, in a Feishu group after 4 of the app's. */
const SHORTENS_IDS = ["dingtalk", "feishu"];
const SHORT_ID = /^(?:.{4}_)?(.{8})$/;

/** By id, by name, or as the only one of that service: its bot before its webhook. */
async function channelsNamed(tx: Database, actor: Actor, written: string): Promise<Channel[]> {
  const channels = await tx.channel.findMany({ where: usableBy(actor) });
  const name = written.toLowerCase();
  const tests: ((channel: Channel) => boolean)[] = [
    (channel) => channel.id === name,
    (channel) => channel.name.toLowerCase() === name,
    (channel) => channel.kind === name,
    (channel) => channel.kind === `${name}_webhook`,
  ];
  return tests.map((test) => channels.filter(test)).find((found) => found.length > 0) ?? [];
}

async function knownChat(tx: Database, actor: Actor, channel: Channel, id: string): Promise<Chat | undefined> {
  const ending = SHORTENS_IDS.includes(channel.kind) ? SHORT_ID.exec(id)?.[1] : undefined;
  const matches = (whole: string | null): boolean => (ending ? Boolean(whole?.endsWith(ending)) : whole === id);
  const chats = await tx.chat.findMany({ where: { channelId: channel.id, conversation: visibleTo(actor) } });
  const found = chats.filter(({ externalId, personId }) => matches(externalId) || matches(personId));
  return found.length === 1 ? found[0] : undefined;
}

type Address = { chatId?: string; userId?: string; isThread?: boolean };

/** A session's id, such as `telegram:-100`, `slack:ch:C1`, `slack:dm:U1` or `slack:thread:C1:17.5`. */
function addressIn(sessionId: string | undefined, service: string): Address {
  const session = sessionId?.replace(`${service}:`, "");
  const [, form, id] = /^(ch|dm|thread|group):([^:]+)/.exec(session ?? "") ?? [];
  if (!form) return { chatId: session };
  return form === "dm" ? { userId: id } : { chatId: id, isThread: form === "thread" };
}

export async function routeOf(tx: Database, actor: Actor, { dispatch, runtime }: Job): Promise<Route> {
  const { channel: name = "console", target } = dispatch ?? {};
  if (name.toLowerCase() === "console" || dispatch?.silent) return { deliverTo: [] };
  const blocked = (...why: Parameters<typeof refusal>): Route => ({ deliverTo: [], obstacle: refusal(...why) });

  const [channel, another] = await channelsNamed(tx, actor, name);
  if (!channel) return blocked("noChannel", "dispatch.channel", { name });
  if (another) return blocked("severalChannels", "dispatch.channel", { name });
  const channelId = channel.id;
  if (!adapterOf(channel.kind)?.addressed) return { deliverTo: [{ channelId }] };

  const address = addressIn(target?.session_id, channel.kind);
  const session = address.chatId;
  const userId = address.userId ?? (target?.user_id === "default" ? undefined : target?.user_id);
  const notes: Note[] = address.isThread ? [{ key: "thread" }] : [];
  const chat = await knownChat(tx, actor, channel, session ?? userId ?? "");
  if (chat?.conversationId && runtime?.share_session !== false) {
    return { deliverTo: [], chatConversationId: chat.conversationId, notes };
  }
  if (chat)
    return {
      deliverTo: [chat.personId ? { channelId, userId: chat.personId } : { channelId, chatId: chat.externalId }],
      notes,
    };

  const field = "dispatch.target.session_id";
  if (!session) return userId ? { deliverTo: [{ channelId, userId }] } : blocked("noAddress", field, { name });
  if (SHORTENS_IDS.includes(channel.kind) && SHORT_ID.test(session))
    return blocked("unknownChat", field, { name, session });
  return { deliverTo: [session === userId ? { channelId, userId } : { channelId, chatId: session }], notes };
}

const asTitle = (text: string): string => [...text].slice(0, settings().CARILLON_MAX_NAME_CHARS).join("");

/**
 * Jobs that share a session share a conversation, which is named after it. Any other gets one of its own.
 */
export async function targetOf(
  tx: LockedTx,
  actor: Actor,
  agentId: string,
  job: Job,
  route: Route,
): Promise<TargetInput> {
  if (route.chatConversationId) return { mode: "channel", conversationId: route.chatConversationId };
  const own = { workspaceId: actor.workspaceId, creatorId: actor.userId };
  if (job.runtime?.share_session === false) {
    const title = asTitle(translate(actor.locale, "import.ownConversation", { name: job.name }));
    return { mode: "fixed", conversationId: (await tx.conversation.create({ data: { ...own, agentId, title } })).id };
  }

  const session = job.dispatch?.target?.session_id ?? job.name;
  const title = asTitle(session);
  const conversation =
    (await tx.conversation.findFirst({
      // A run's conversation is named after its task, and is no session of the same name.
      where: {
        ...own,
        OR: [{ id: asUuid(session) }, { agentId, title, topicId: null, chatId: null, tasks: { some: {} } }],
      },
      orderBy: { createdAt: "asc" },
    })) ?? (await tx.conversation.create({ data: { ...own, agentId, title } }));
  return { mode: "fixed", conversationId: conversation.id };
}
