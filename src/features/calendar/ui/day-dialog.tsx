"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Modal } from "@/components/dialogs/modal";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { itemsOf, PAGED, useTRPC } from "@/lib/trpc";
import type { RangeRequest } from "../schema";
import { EntryRow } from "./entry";
import { LONG_DAY, useWallFormat } from "./use-wall-format";

/** Where "+N more" leads: everything on one day. */
export function DayDialog({ view, date, onClose }: RangeRequest & { onClose: () => void }): ReactNode {
  const t = useTranslations("calendar");
  const formatWall = useWallFormat();
  const day = useInfiniteQuery(useTRPC().calendar.day.infiniteQueryOptions({ view, date }, PAGED));
  // A run that ends between two pages can move an entry from one to the other.
  const entries = new Map(itemsOf(day.data).map((entry) => [entry.id, entry]));
  return (
    <Modal title={formatWall(date, LONG_DAY)} onClose={onClose}>
      <div className="overflow-y-auto px-3 py-2">
        {!day.data && <QueryFallback query={day} />}
        <ul>
          {[...entries.values()].map((entry) => (
            <EntryRow key={entry.id} entry={entry} />
          ))}
        </ul>
        <LoadMore query={day} label={t("showMore")} />
      </div>
    </Modal>
  );
}
