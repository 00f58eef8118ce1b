import { getPublicSuffix } from "tough-cookie";
import type { Messages, MessageValues } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { cappedFetch } from "@/server/guarded-fetch";
import { gatherInSlices } from "@/server/slices";

export type Login = { username: string; password: string };
/** An address, and the login that was given for it. */
export type Account = { url: URL; login?: Login };
type Reply = { url: URL; status: number; headers: Headers; bytes: Uint8Array };
type Request = { method: string; headers: Record<string, string>; body?: string };

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export function fault(key: keyof Messages["integrations"]["calendars"]["faults"], values?: MessageValues): AppError {
  return new AppError("invalid", `integrations.calendars.faults.${key}`, { values });
}

/** iCloud keeps each account on a server of its own, so a login may go to others of the same domain, over TLS. */
export function mayGetLogin(given: URL, next: URL): boolean {
  if (next.origin === given.origin) return true;
  if (next.protocol !== "https:") return false;
  const domainOf = ({ hostname }: URL): string => getPublicSuffix(hostname, { ignoreError: true }) ?? hostname;
  return domainOf(next) === domainOf(given);
}

export const basicCredentials = ({ username, password }: Login): string =>
  Buffer.from(`${username}:${password}`).toString("base64");

/** Follows redirects itself, since fetch would turn a PROPFIND into a GET, or drop the login on the way. */
export async function send(account: Account, to: URL, request: Request, signal: AbortSignal): Promise<Reply> {
  let url = to;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const headers = new Headers({ "user-agent": "Carillon", ...request.headers });
    const isTrusted = mayGetLogin(account.url, url);
    if (account.login && isTrusted) headers.set("authorization", `Basic ${basicCredentials(account.login)}`);
    const response = await cappedFetch(url, { ...request, headers, signal, redirect: "manual" });
    const { status } = response;
    const location = REDIRECTS.includes(status) && response.headers.get("location");
    const next = location && URL.parse(location, url.href);
    if (next) {
      await response.body?.cancel();
      url = next;
      continue;
    }
    if (status === 401 && account.login && !isTrusted) throw fault("elsewhere", { origin: url.origin });
    return { url, status, headers: response.headers, bytes: await gatherInSlices(response.body, SharedArrayBuffer) };
  }
  throw fault("redirects");
}
