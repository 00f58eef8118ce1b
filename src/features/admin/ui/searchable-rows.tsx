"use client";

import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { SearchBox } from "@/components/list/search-box";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { SettingRows } from "@/components/settings/setting-rows";
import type { useSearch } from "@/lib/hooks/use-search";
import type { Page } from "@/lib/schemas";
import { itemsOf } from "@/lib/trpc";

type SearchableRowsProps<Item> = {
  query: UseInfiniteQueryResult<InfiniteData<Page<Item>>, unknown>;
  search: ReturnType<typeof useSearch>;
  labels: { list: string; search: string; none: string; more: string };
  children: (item: Item) => ReactNode;
};

export function SearchableRows<Item extends { id: string }>({
  query,
  search,
  labels,
  children,
}: SearchableRowsProps<Item>): ReactNode {
  const items = itemsOf(query.data);
  return (
    <>
      <div className="overflow-hidden rounded-lg border focus-within:border-ring/60 *:border-b-0">
        <SearchBox label={labels.search} value={search.text} onChange={search.setText} />
      </div>
      {!query.data && <QueryFallback query={query} />}
      {query.data && items.length === 0 && !query.isPlaceholderData && (
        <p className="wrap-anywhere py-8 text-center text-muted-foreground">{labels.none}</p>
      )}
      {items.length > 0 && (
        <SettingRows label={labels.list}>
          {items.map((item) => (
            <Fragment key={item.id}>{children(item)}</Fragment>
          ))}
        </SettingRows>
      )}
      <LoadMore query={query} label={labels.more} />
    </>
  );
}
