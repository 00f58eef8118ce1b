"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { Dialog, DialogContent, DialogTitle } from "@/components/ui/dialog";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";
import { itemsOf, PAGED, useTRPC } from "@/lib/trpc";
import type { RangeRequest } from "../schema";
import { EntryRow } from "./entry";
import { LONG_DAY, useWallFormat } from "./use-wall-format";

/** Where "+N more" leads: everything on one day. */
export function DayDialog({ view, date, onClose }: RangeRequest & { onClose: () => void }): ReactNode {
  const t = useTranslations("calendar");
  const formatWall = useWallFormat();
  const returnFocus = useReturnFocus();
  const day = useInfiniteQuery(useTRPC().calendar.day.infiniteQueryOptions({ view, date }, PAGED));
  // A run that ends between two pages can move an entry from one to the other.
  const entries = new Map(itemsOf(day.data).map((entry) => [entry.id, entry]));
  return (
    <Dialog open onOpenChange={onClose}>
      <DialogContent aria-describedby={undefined} onCloseAutoFocus={returnFocus}>
        <DialogTitle>{formatWall(date, LONG_DAY)}</DialogTitle>
        <div className="overflow-y-auto px-3 py-2">
          {!day.data && <QueryFallback query={day} />}
          <ul>
            {[...entries.values()].map((entry) => (
              <EntryRow key={entry.id} entry={entry} />
            ))}
          </ul>
          <LoadMore query={day} label={t("showMore")} />
        </div>
      </DialogContent>
    </Dialog>
  );
}
