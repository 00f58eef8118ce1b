"use client";

import { useQueryClient } from "@tanstack/react-query";
import { createParser } from "eventsource-parser";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useSyncExternalStore } from "react";
import type { Membership } from "@/access/roles";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { fetchAs } from "@/lib/tab-user";
import { startWakeLoop } from "@/lib/wake-loop";

const RECONNECT_MS = 1500;
const REFETCH_APART_MS = 500;
const IDLE_MS = 3_600_000;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function onVisibilityChange(notify: () => void): () => void {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

/** Reads events until the stream ends. Returns false if the viewer may not have it. */
async function readChanges(
  slug: string,
  userId: string,
  signal: AbortSignal,
  onChange: (membership: Membership) => void,
): Promise<boolean> {
  // Not EventSource, which can't tell a refusal from a server that is restarting.
  const response = await fetchAs(userId)(`/api/live/${slug}`, { signal });
  if (!response.ok || !response.body) return response.status !== 401 && response.status !== 404;
  const parser = createParser({ onEvent: ({ data }) => onChange(JSON.parse(data)) });
  await response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
  return true;
}

/** Refetches what is on screen whenever the workspace changes, and the page itself when the viewer's membership does. */
export function LiveUpdates({ slug, name, role }: Membership & { slug: string }): ReactNode {
  const queryClient = useQueryClient();
  const router = useRouter();
  const { userId } = useWorkspace();
  // A browser allows six connections to a host, so a hidden tab gives its one up.
  const isVisible = useSyncExternalStore(
    onVisibilityChange,
    () => !document.hidden,
    () => false,
  );
  const checkMembership = useEffectEvent((membership: Membership | null) => {
    if (membership?.name !== name || membership.role !== role) router.refresh();
  });

  useEffect(() => {
    if (!isVisible) return;
    const abort = new AbortController();
    let isStale = false;
    const refetcher = startWakeLoop(async () => {
      if (isStale) {
        isStale = false;
        await Promise.all([queryClient.invalidateQueries(), pause(REFETCH_APART_MS)]);
      }
      return new Date(Date.now() + IDLE_MS);
    });

    function onChange(membership: Membership): void {
      checkMembership(membership);
      isStale = true;
      refetcher.wake();
    }

    async function follow(): Promise<void> {
      while (await readChanges(slug, userId, abort.signal, onChange).catch(() => !abort.signal.aborted))
        await pause(RECONNECT_MS);
      if (!abort.signal.aborted) checkMembership(null);
    }

    void follow();
    return () => {
      abort.abort();
      void refetcher.stop();
    };
  }, [slug, userId, isVisible, queryClient]);

  return null;
}
