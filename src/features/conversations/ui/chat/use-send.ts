import { type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { SendMessage, Sent } from "@/features/conversations/schema";
import { planRequestIn } from "@/features/plans/wording";
import { useProblem, useTRPC } from "@/lib/trpc";

/** Sends messages in the order given, and follows `/new` to its conversation. */
export function useSend(
  id: string,
  onRefused: (why: string, unsent: SendMessage) => void,
): UseMutationResult<Sent, unknown, SendMessage> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const router = useRouter();
  const { pathTo } = useWorkspace();
  return useMutation(
    trpc.chat.send.mutationOptions({
      meta: { refetch: false },
      scope: { id },
      onSuccess: ({ conversationId, runId, reply }, message) => {
        if (reply && !runId && planRequestIn(message.text)?.trim()) onRefused(reply, message);
        if (conversationId !== id) router.push(pathTo("conversations", conversationId));
        void queryClient.invalidateQueries(trpc.plans.pathFilter());
        return queryClient.invalidateQueries(trpc.chat.activity.pathFilter());
      },
      onError: (error, message) => onRefused(problemOf(error).message, message),
    }),
  );
}
