import { useQuery } from "@tanstack/react-query";
import type { ChannelView, Recipients } from "@/features/channels/schema";
import { useTRPC } from "@/lib/trpc";

/** The channels that the viewer may send to, oldest first. Undefined while they load. */
export function useChannels(): ChannelView[] | undefined {
  const trpc = useTRPC();
  return useQuery(trpc.channels.list.queryOptions({ limit: 1000 })).data?.items.toReversed();
}

export function useRecipients(channel: ChannelView | undefined): Recipients {
  const trpc = useTRPC();
  const query = useQuery(
    trpc.channels.recipients.queryOptions({ id: channel?.id ?? "" }, { enabled: !!channel?.twoWay }),
  );
  return query.data ?? { users: [], chats: [] };
}
