"use client";

import { ArrowDownIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";

const AT_BOTTOM_PX = 32;

type ScrollerProps = {
  /** Changes when content is added above, rather than below. */
  topKey: string | undefined;
  children: ReactNode;
};

/** Follows growing content only while the reader is at the bottom, and keeps their place otherwise. */
export function Scroller({ topKey, children }: ScrollerProps): ReactNode {
  const t = useTranslations("conversations");
  const viewport = useRef<HTMLDivElement>(null);
  // Not state, since the observer can fire before the next render and would drag the reader back down.
  const last = useRef({ topKey, top: 0, height: 0, following: true });
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const element = viewport.current;
    if (!element?.firstElementChild) return;
    if (topKey !== last.current.topKey) element.scrollTop += element.scrollHeight - last.current.height;
    last.current.topKey = topKey;
    const observer = new ResizeObserver(() => {
      if (last.current.following) element.scrollTop = element.scrollHeight;
      last.current.height = element.scrollHeight;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [topKey]);

  function noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    // Content can grow between a scroll and its event, so only an upward move counts as leaving the bottom.
    if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) last.current.following = true;
    else if (scrollTop < last.current.top) last.current.following = false;
    last.current.top = scrollTop;
    setAway(!last.current.following);
  }

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={viewport}
        role="log"
        onScroll={(event) => noteScroll(event.currentTarget)}
        className="h-full overflow-y-auto [overflow-anchor:none]"
      >
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-5 px-4 py-6 sm:px-6">{children}</div>
      </div>
      {away && (
        <Button
          variant="outline"
          size="sm"
          className="absolute inset-x-0 bottom-3 mx-auto w-fit rounded-full bg-popover shadow-md hover:bg-muted"
          onClick={() => viewport.current?.scrollTo({ top: viewport.current.scrollHeight })}
        >
          <ArrowDownIcon />
          {t("jumpToLatest")}
        </Button>
      )}
    </div>
  );
}
