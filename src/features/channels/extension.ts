import type { StepExtension } from "@/agent/extension";
import type { Destination } from "@/lib/destination";
import { db } from "@/server/database/client";

/** Or a model that is told to "post it here" looks for a tool to do so, and takes a group for a private talk. */
export const chatReaders: StepExtension = {
  name: "channels",
  async prompt({ run }) {
    const places = ((run.deliverTo ?? []) as Destination[]).flatMap(({ channelId, chatId }) =>
      chatId ? { channelId, externalId: chatId } : [],
    );
    const chat =
      places.length > 0 && (await db().chat.findFirst({ where: { OR: places }, orderBy: { isGroup: "desc" } }));
    if (!chat) return {};
    const place = chat.isGroup ? "group chat, where everyone can read it" : "direct chat";
    return {
      answer: [`In a messaging service, your final message is posted to a ${place}. You need no tool to send it.`],
    };
  },
};
