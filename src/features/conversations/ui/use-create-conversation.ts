import { type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import type { ConversationView, NewConversation } from "@/features/conversations/schema";
import { useTRPC } from "@/lib/trpc";

export function useCreateConversation(
  onCreated: (id: string) => void,
): UseMutationResult<ConversationView, unknown, NewConversation> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return useMutation(
    trpc.conversations.create.mutationOptions({
      onSuccess: (conversation) => {
        queryClient.setQueryData(trpc.conversations.get.queryKey({ id: conversation.id }), conversation);
        onCreated(conversation.id);
      },
    }),
  );
}
