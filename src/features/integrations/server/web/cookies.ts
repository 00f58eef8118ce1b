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
  // Most replies set none.
  let jar: CookieJar | undefined;
  const sentTo = ({ href }: URL): string => jar?.getCookieStringSync(href) ?? "";
  return {
    keep(response, url) {
      const before = sentTo(url);
      // A cookie reaches other ports and subdomains, where a secret that it echoes may not go.
      for (const cookie of response.headers.getSetCookie().filter((cookie) => scrub(cookie) === cookie)) {
        jar ??= new CookieJar();
        jar.setCookieSync(cookie, url.href, { ignoreError: true });
      }
      return sentTo(url) !== before;
    },
    sentTo,
    addedTo(headers, url) {
      const all = new Headers(headers);
      const kept = sentTo(url);
      if (kept) all.set("cookie", [kept, headers.get("cookie")].filter(Boolean).join("; "));
      return all;
    },
  };
}
