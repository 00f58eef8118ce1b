"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { Button } from "@/components/ui/button";
import type { ChannelView } from "@/features/channels/schema";
import { type Address, AddressFields } from "@/features/channels/ui/address-fields";
import { type Problem, useProblem, useTRPC } from "@/lib/trpc";

/** Sends a test at once, or first asks where if the channel needs a chat or a user. */
export function TestButton({ channel }: { channel: ChannelView }): ReactNode {
  const t = useTranslations("channels.test");
  const trpc = useTRPC();
  const problemOf = useProblem();
  const [isAsking, setAsking] = useState(false);
  const [address, setAddress] = useState<Address>({});
  const [problem, setProblem] = useState<Problem>();
  const title = t("named", { name: channel.name });
  const refuse = (why: Problem): void => (isAsking ? setProblem(why) : void toast.error(why.message));
  const test = useMutation(
    trpc.channels.test.mutationOptions({
      onMutate: () => setProblem(undefined),
      onSuccess({ ok, message }) {
        if (!ok) return refuse({ message });
        toast.success(message);
        setAsking(false);
      },
      onError: (error) => refuse(problemOf(error)),
    }),
  );

  function send(): void {
    if (!test.isPending) test.mutate({ id: channel.id, ...address });
  }

  function ask(): void {
    setProblem(undefined);
    setAsking(true);
  }

  const label = t(test.isPending ? "running" : "button");
  return (
    <>
      <Button variant="outline" size="sm" aria-label={title} onClick={channel.addressed ? ask : send}>
        {label}
      </Button>
      {isAsking && (
        <EditDialog
          title={title}
          draft={{ dirty: false, problem, generalError: problem?.field ? undefined : problem?.message }}
          submitLabel={label}
          saving={test.isPending}
          onSubmit={send}
          onClose={() => setAsking(false)}
        >
          <div className="col-span-2">
            <AddressFields
              channel={channel}
              value={address}
              error={problem?.field && problem.message}
              onChange={(chosen) => {
                setAddress(chosen);
                setProblem(undefined);
              }}
            />
          </div>
        </EditDialog>
      )}
    </>
  );
}
