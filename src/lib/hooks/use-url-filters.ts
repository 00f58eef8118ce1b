import { useSearchParams } from "next/navigation";
import { startTransition, useOptimistic } from "react";

export type UrlFilters<Filters> = {
  filters: Filters;
  /** The filters as a query string with its "?", or "" when none is set. */
  search: string;
  /** An undefined value removes its filter. */
  change: (changes: Partial<Filters>) => void;
  clear: () => void;
};

function toSearch(filters: object): string {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return query && `?${query}`;
}

/** Keeps a list's filters in the address, where they survive a reload and can be shared. */
export function useUrlFilters<Filters extends object>(read: (params: URLSearchParams) => Filters): UrlFilters<Filters> {
  // Next follows the history API without asking the server, but late enough for a quick next key to see old filters.
  const [query, expectQuery] = useOptimistic(useSearchParams().toString());
  const filters = read(new URLSearchParams(query));

  function show(next: object): void {
    startTransition(() => {
      expectQuery(toSearch(next));
      history.replaceState(null, "", location.pathname + toSearch(next));
    });
  }

  return {
    filters,
    search: toSearch(filters),
    change: (changes) => show({ ...filters, ...changes }),
    clear: () => show({}),
  };
}
