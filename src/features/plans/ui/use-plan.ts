import { useMutation, useQuery } from "@tanstack/react-query";
import type { CurrentPlan } from "@/features/plans/schema";
import { pollWhileFound, useTRPC } from "@/lib/trpc";

// Changes arrive by the live stream. This covers a proxy that holds streams back.
const FALLBACK_POLL_MS = 5000;

/** Undefined until it has loaded, and while plans are off and the conversation has none open. */
export function useCurrentPlan(id: string): CurrentPlan | undefined {
  const { data } = useQuery(
    useTRPC().plans.current.queryOptions(
      { id },
      { refetchInterval: (query) => pollWhileFound(query, FALLBACK_POLL_MS) },
    ),
  );
  return data?.enabled || data?.plan || data?.requestedBy ? data : undefined;
}

export function usePlanChange(): { change: (request: () => Promise<unknown>) => void; isPending: boolean } {
  const { mutate, isPending } = useMutation({ mutationFn: (request: () => Promise<unknown>) => request() });
  return { change: mutate, isPending };
}
