import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import type { Activity } from "@/features/conversations/schema";
import { pollWhileFound, useTRPC, useTRPCClient } from "@/lib/trpc";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 3000;

/** Watches what is under way in a conversation, and keeps its loaded messages up to date. */
export function useActivity(id: string): UseQueryResult<Activity> {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const queryKey = trpc.chat.activity.queryKey({ id });

  return useQuery({
    queryKey,
    queryFn: async (): Promise<Activity> => {
      const activity = await client.chat.activity.query({ id });
      const before = queryClient.getQueryData(queryKey);
      // Awaited, so that a draft stays on screen until the message that replaces it has arrived.
      if (before && before.revision !== activity.revision) {
        await queryClient.invalidateQueries(trpc.conversations.pathFilter(), { throwOnError: true });
      }
      return activity;
    },
    refetchInterval: (query) => {
      const { data } = query.state;
      return pollWhileFound(query, data?.running || data?.queued.length ? BUSY_POLL_MS : IDLE_POLL_MS);
    },
  });
}
