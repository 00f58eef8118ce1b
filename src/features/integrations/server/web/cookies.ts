import { CookieJar } from "tough-cookie";
import type { Scrub } from "../secrets/scrub";

type Cookies = {
  /** Whether the same address would now be sent other cookies. */
  keep(response: Response, url: URL): boolean;
  sentTo(url: URL): string;
  addedTo(headers: Headers, url: URL): Headers;
};

/** The cookies of one fetch, which many sites set and then look for after a redirect. */
export function newCookies(scrub: Scrub): Cookies {
  const jar = new CookieJar();
  return {
    keep(response, { href }) {
      const before = jar.getCookieStringSync(href);
      // A cookie reaches other ports and subdomains, where a secret that it echoes may not go.
      const harmless = response.headers.getSetCookie().filter((cookie) => scrub(cookie) === cookie);
      for (const cookie of harmless) jar.setCookieSync(cookie, href, { ignoreError: true });
      return jar.getCookieStringSync(href) !== before;
    },
    sentTo: ({ href }) => jar.getCookieStringSync(href),
    addedTo(headers, { href }) {
      const all = new Headers(headers);
      const kept = jar.getCookieStringSync(href);
      if (kept) all.set("cookie", [kept, headers.get("cookie")].filter(Boolean).join("; "));
      return all;
    },
  };
}
