import type { Browser, BrowserContext } from "@playwright/test";
import { OWNER } from "../tests/support/server";

/** `slug` is the path of the session's workspace, and empty if the sign-in was refused. */
type Session = { cookie: string; slug: string; landedOn: string };

/** Signs in as a browser does. */
export async function signIn(url: string, password = OWNER.password, email = OWNER.email): Promise<Session> {
  const cookiesOf = ({ headers }: Response): string =>
    headers
      .getSetCookie()
      .map((cookie) => cookie.split(";")[0])
      .join("; ");
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await csrf.json()), email, password });
  const headers = { cookie: cookiesOf(csrf) };
  const reply = await fetch(`${url}/api/auth/callback/credentials`, {
    method: "POST",
    headers,
    body,
    redirect: "manual",
  });
  const cookie = cookiesOf(reply);
  const landedOn = reply.headers.get("location") ?? "";
  if (!cookie.includes("session-token")) return { cookie, slug: "", landedOn };
  const home = await fetch(url, { headers: { cookie } });
  await home.text();
  return { cookie, slug: new URL(home.url).pathname.split("/")[2] ?? "", landedOn };
}

/** A browser profile that has this session. */
export async function browserFor(browser: Browser, url: string, cookie: string): Promise<BrowserContext> {
  const context = await browser.newContext({ baseURL: url, reducedMotion: "reduce" });
  const cookies = cookie.split("; ").map((pair) => pair.split(/=(.*)/));
  await context.addCookies(cookies.map(([name = "", value = ""]) => ({ name, value, url })));
  return context;
}
