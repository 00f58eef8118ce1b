import { renderFeed } from "@/features/calendar/server/feed";
import { requestedLocale } from "@/server/accept-language";
import { type Handler, handler } from "./http";

/** Calendar apps send no cookie or key, so the token in the address is the only credential. */
export const handleCalendarFeed: Handler<{ token: string }> = handler(async (request, { token }) => {
  const feed = await renderFeed(token.replace(/\.ics$/, ""), requestedLocale(request.headers));
  const headers = {
    "content-type": "text/calendar; charset=utf-8",
    "cache-control": "private, no-store",
    "x-content-type-options": "nosniff",
  };
  return new Response(feed, { headers });
});
