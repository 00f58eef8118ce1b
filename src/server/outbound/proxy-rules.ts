import { unescape as percentDecoded } from "node:querystring";
import ipaddr from "ipaddr.js";
import { parseRange } from "../client-address";
import { bareHost, isLoopbackHost, parseHost, portOf } from "../guarded-fetch-rules";

type ProxyVariables = { HTTPS_PROXY?: string; HTTP_PROXY?: string; NO_PROXY?: string };

export type ProxyServer = {
  /** Errors name this in place of the address, which may hold a password. */
  variable: "HTTPS_PROXY" | "HTTP_PROXY";
  host: string;
  port: number;
  isSecure: boolean;
  /** The login, if it has one. */
  headers: { "proxy-authorization"?: string };
};

/** The parts of a `URL` that say where to connect. */
export type Destination = { protocol: string; hostname: string; port: string };

export const PROXY_FORMAT = "must look like http://host:3128 or http://user:password@host:3128. SOCKS is not supported";

/** Lower case wins, as in curl. The two lists of exceptions add up, since Docker sets one and an operator the other. */
export function proxyVariables(environment: Record<string, string | undefined>): ProxyVariables {
  const spellings = (name: string): string[] =>
    [name.toLowerCase(), name]
      // `docker run --env-file` keeps the quotes.
      .map((spelling) => environment[spelling]?.trim().replace(/^(["'])(.*)\1$/, "$2") ?? "")
      .filter(Boolean);
  return {
    HTTPS_PROXY: spellings("HTTPS_PROXY")[0],
    HTTP_PROXY: spellings("HTTP_PROXY")[0],
    NO_PROXY: spellings("NO_PROXY").join() || undefined,
  };
}

/** The login is cut off by hand, because people leave a password's `#`, `/` and `@` unescaped. */
export function parseProxy(text: string): Omit<ProxyServer, "variable"> | null {
  const [, scheme = "http", login, address] = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:(.*)@)?([^@]*)$/is.exec(text) ?? [];
  const url = URL.parse(`${scheme}://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  const pair = login && percentDecoded(login.includes(":") ? login : `${login}:`);
  return {
    host: bareHost(url.hostname),
    port: portOf(url),
    isSecure: isSecure(url),
    headers: pair ? { "proxy-authorization": `Basic ${Buffer.from(pair).toString("base64")}` } : {},
  };
}

export function proxyIn(variable: ProxyServer["variable"], variables: ProxyVariables): ProxyServer | null {
  const text = variables[variable];
  if (!text) return null;
  const proxy = parseProxy(text);
  if (!proxy) throw new Error(`${variable} ${PROXY_FORMAT}`);
  return { variable, ...proxy };
}

export function isSecure({ protocol }: Destination): boolean {
  return protocol === "https:" || protocol === "wss:";
}

function isThisMachine(host: string): boolean {
  return isLoopbackHost(host) || host.endsWith(".localhost") || host === "0.0.0.0" || host === "::";
}

function covers(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  const range = parseRange(entry);
  if (range) {
    const address = ipaddr.isValid(host) && ipaddr.process(host);
    return address && address.kind() === range[0].kind() && address.match(range);
  }
  const listed = parseHost(entry.replace(/^\*?\./, ""));
  if (!listed || (listed.port ?? port) !== port) return false;
  return `.${host}`.endsWith(`.${bareHost(listed.host)}`);
}

/** The proxy that a connection must take, or null to connect directly. */
export function proxyFor(destination: Destination, variables: ProxyVariables): ProxyServer | null {
  const variable = isSecure(destination) ? "HTTPS_PROXY" : "HTTP_PROXY";
  const host = bareHost(destination.hostname);
  if (!variables[variable] || isThisMachine(host)) return null;
  const exceptions = variables.NO_PROXY?.normalize("NFKC").split(/[\s,;、]+/) ?? [];
  return exceptions.some((entry) => covers(entry, host, portOf(destination))) ? null : proxyIn(variable, variables);
}
