import { MutationCache, QueryClient } from "@tanstack/react-query";
import { errorCode } from "./trpc";

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: {
      /** A failure shows as a toast, unless this is false or the mutation has its own `onError`. */
      errorToast?: false;
      /**
       * What is on screen is refetched after `onSuccess`, and the mutation is pending until that ends. "first" does it
       * before, for a handler that closes a form. False is for one that changes nothing, or removes what is on screen.
       */
      refetch?: "first" | false;
    };
  }
}

export function createQueryClient(showError: (error: unknown) => void): QueryClient {
  const client: QueryClient = new QueryClient({
    // "always", since a server on this machine still answers when the browser believes that it is offline.
    defaultOptions: {
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !errorCode(error) },
      mutations: { networkMode: "always" },
    },
    mutationCache: new MutationCache({
      async onSuccess(_data, _variables, _context, { meta }) {
        if (meta?.refetch === "first") await client.invalidateQueries();
      },
      onError(error, _variables, _context, { meta, options }) {
        if (!options.onError && meta?.errorToast !== false) showError(error);
      },
      async onSettled(_data, error, _variables, _context, { meta }) {
        // After a refusal too, since that often means that the page was out of date.
        if (meta?.refetch === undefined && (!error || errorCode(error))) await client.invalidateQueries();
      },
    }),
  });
  return client;
}
