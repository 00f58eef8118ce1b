import { topicsOf } from "@/access/conversations";
import { answerInChat } from "@/features/approvals/server/chat-requests";
import { moveChatOn } from "@/features/channels/server/chat-binding";
import { archiveCurrentPlan } from "@/features/plans/server/commit";
import { type Speaker, showCurrentPlan } from "@/features/plans/server/replies";
import { translate } from "@/i18n/messages";
import type { LockedTx } from "@/ledger/lock";
import { COMMANDS, type Command } from "../commands";
import type { Sent } from "../schema";

export async function runCommand(tx: LockedTx, speaker: Speaker, command: Command): Promise<Sent> {
  const { actor, conversation, now } = speaker;
  const { id: conversationId, agentId, topicId } = conversation;
  switch (command) {
    case "new": {
      // In the same topic if that can still take one, and otherwise private.
      const topic =
        topicId && (await tx.topic.findFirst({ where: { id: topicId, archivedAt: null, ...topicsOf(actor) } }));
      const next = await tx.conversation.create({
        data: { workspaceId: actor.workspaceId, creatorId: actor.userId, agentId, topicId: topic ? topicId : null },
      });
      await archiveCurrentPlan(tx, actor, conversation, now);
      await moveChatOn(tx, conversation, next);
      return { runId: null, conversationId: next.id };
    }
    case "clear": {
      await archiveCurrentPlan(tx, actor, conversation, now);
      const marker = { conversationId, role: "cleared", text: "", authorId: actor.userId, createdAt: now } as const;
      const { position } = await tx.message.create({ data: marker });
      await tx.conversation.update({
        where: { id: conversationId },
        data: { contextAfter: position, summary: null, privateData: [] },
      });
      return { runId: null, conversationId };
    }
    case "plan":
      return { runId: null, conversationId, reply: await showCurrentPlan(tx, speaker) };
    case "approve":
    case "deny": {
      const reply = await answerInChat(tx, actor, conversationId, command === "approve" ? "once" : "deny", now);
      return { runId: null, conversationId, reply };
    }
    case "help": {
      const lines = COMMANDS.map((name) => `/${name}: ${translate(actor.locale, `conversations.commands.${name}`)}`);
      return { runId: null, conversationId, reply: lines.join("\n") };
    }
  }
}
