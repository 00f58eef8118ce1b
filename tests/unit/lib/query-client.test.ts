import { MutationObserver, type MutationOptions, QueryObserver } from "@tanstack/react-query";
import { TRPCClientError } from "@trpc/client";
import { expect, it } from "vitest";
import { createQueryClient } from "@/lib/query-client";

const refusal = TRPCClientError.from({ error: { code: -32009, message: "Taken", data: { code: "CONFLICT" } } });
const refuse = (): Promise<never> => Promise.reject(refusal);

/** What has happened by the time that a mutation ends, with one query on screen. */
async function eventsOf(options: MutationOptions): Promise<string[]> {
  const events: string[] = [];
  const client = createQueryClient(() => events.push("toast"));
  const unsubscribe = new QueryObserver(client, {
    queryKey: ["tasks"],
    initialData: 0,
    staleTime: Number.POSITIVE_INFINITY,
    queryFn: () => new Promise(setImmediate).then(() => events.push("refetched")),
  }).subscribe(() => {});
  const defaults = { mutationFn: async () => null, onSuccess: () => events.push("onSuccess") };
  await new MutationObserver(client, { ...defaults, ...options }).mutate().catch(() => {});
  unsubscribe();
  return events;
}

it.each<[string, MutationOptions, string[]]>([
  ["stays pending until the screen is refetched", {}, ["onSuccess", "refetched"]],
  ["can refetch before its handler", { meta: { refetch: "first" } }, ["refetched", "onSuccess"]],
  ["can leave the screen alone", { meta: { refetch: false } }, ["onSuccess"]],
  ["reports a refusal, and refetches", { mutationFn: refuse }, ["toast", "refetched"]],
  ["doesn't wait on a server that gave no answer", { mutationFn: () => Promise.reject(new Error()) }, ["toast"]],
  ["leaves a refusal to its own handler", { mutationFn: refuse, onError() {} }, ["refetched"]],
  ["leaves a refusal to its form", { mutationFn: refuse, meta: { errorToast: false } }, ["refetched"]],
])("a mutation %s", async (_name, options, expected) => {
  expect(await eventsOf(options)).toEqual(expected);
});
