"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { createTRPCClient, httpBatchLink, splitLink, type TRPCClient } from "@trpc/client";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { AppRouter } from "@/api/root";
import { idempotencyLink } from "@/lib/idempotency-link";
import { createQueryClient } from "@/lib/query-client";
import { fetchAs } from "@/lib/tab-user";
import { TRPCProvider, useErrorToast } from "@/lib/trpc";

/** These add up a whole period, so they go apart: a batch is answered only when its slowest query is. */
const SUMS = ["home.spend", "runs.outcomes", "usage.report"];

function createClient(headers: Record<string, string>, fetch: typeof globalThis.fetch): TRPCClient<AppRouter> {
  const url = "/api/trpc";
  // A key is a header, so each mutation has a request of its own.
  const sendMutation = httpBatchLink({
    url,
    fetch,
    maxItems: 1,
    headers: ({ opList: [{ context }] }) => ({ ...headers, "idempotency-key": String(context.idempotencyKey) }),
  });
  return createTRPCClient<AppRouter>({
    links: [
      splitLink({
        condition: ({ type }) => type === "mutation",
        true: [idempotencyLink, sendMutation],
        false: splitLink({
          condition: ({ path }) => SUMS.includes(path),
          true: httpBatchLink({ url, fetch, headers }),
          false: httpBatchLink({ url, fetch, headers }),
        }),
      }),
    ],
  });
}

type ApiProviderProps = { workspace?: string; userId?: string; children: ReactNode };

/** Its cache belongs to one user in one workspace, so give it both as its `key` too. */
export function ApiProvider({ workspace, userId, children }: ApiProviderProps): ReactNode {
  const showError = useErrorToast();
  // The client outlasts a change of language.
  const latestShowError = useRef(showError);
  useEffect(() => {
    latestShowError.current = showError;
  });
  const [queryClient] = useState(() => createQueryClient((error) => latestShowError.current(error)));
  const [trpcClient] = useState(() => createClient(workspace ? { "x-workspace": workspace } : {}, fetchAs(userId)));
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={trpcClient} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}
