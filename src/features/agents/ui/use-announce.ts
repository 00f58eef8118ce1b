import { useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { toast } from "sonner";
import { useTRPC } from "@/lib/trpc";

/** Says that an agent or a model has changed, and refetches both, since each shows in the other's list. */
export function useAnnounce(change: "saved" | "deleted"): (subject: { name: string }) => Promise<void> {
  const t = useTranslations("agents");
  const queryClient = useQueryClient();
  const trpc = useTRPC();
  return ({ name }) => {
    toast.success(t(change, { name }));
    return queryClient.invalidateQueries(trpc.agents.pathFilter());
  };
}
