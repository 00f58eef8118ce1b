import type { IncomingMessage } from "node:http";
import { isDirectAndLocal, sourceOf } from "./client-address";
import { settings } from "./settings";

/** What is known of whoever sent a request, before they have signed in. */
export type ClientInfo = {
  /** Their IP address. */
  source: string;
  /** They are at this machine, and came through no proxy. */
  isLocal: boolean;
  cookies: string;
};

const SOURCE_HEADER = "x-carillon-source";
const LOCAL_HEADER = "x-carillon-local";

/** Routes can't see the socket, and Next fills in a proxy's headers. This replaces whatever the sender put in ours. */
export function stampClientHeaders({ socket, httpVersion, headers }: IncomingMessage): void {
  const peer = socket.remoteAddress ?? "";
  headers[LOCAL_HEADER] = String(isDirectAndLocal(peer, httpVersion, headers));
  headers[SOURCE_HEADER] = sourceOf(
    peer,
    String(headers["x-forwarded-for"] ?? ""),
    settings().CARILLON_TRUSTED_PROXIES,
  );
}

export function clientOf(headers: Pick<Headers, "get">): ClientInfo {
  return {
    source: headers.get(SOURCE_HEADER) ?? "unknown",
    isLocal: headers.get(LOCAL_HEADER) === "true",
    cookies: headers.get("cookie") ?? "",
  };
}
