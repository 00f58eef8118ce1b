import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/lib/trpc";

/** The workspace's models, as any member sees them. Undefined while they load. */
export function useModelNames(): { id: string; name: string }[] | undefined {
  return useQuery(useTRPC().agents.models.names.queryOptions()).data?.items;
}
