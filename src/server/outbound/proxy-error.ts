import { type Messages, translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import type { ProxyServer } from "./proxy-rules";

type ProxyFault = keyof Messages["proxy"]["faults"];

/** These may be the destination's doing. The rest say nothing about it. */
const OF_DESTINATION: ProxyFault[] = ["noRoute", "noAnswer", "untrusted"];

/** No part of the request reached its destination. The message is a whole sentence, since libraries pass on only that. */
export class ProxyError extends AppError {
  readonly mayBeDestination: boolean;

  /** `why` is a status or a code, and never the proxy's own words, which may repeat the login. */
  constructor(
    readonly fault: ProxyFault,
    { variable }: ProxyServer,
    { host = "", why = "" }: { host?: string; why?: string | number },
  ) {
    super("invalid", `proxy.faults.${fault}`, { values: { variable, host, why: String(why) } });
    this.message = translate("en", this.key, this.values);
    this.mayBeDestination = OF_DESTINATION.includes(fault);
  }
}

/** The proxy's failure, if `error` is one or was caused by one. */
export function asProxyError(error: unknown): ProxyError | null {
  if (error instanceof ProxyError) return error;
  return error instanceof Error ? asProxyError(error.cause) : null;
}

export function refusalOf(proxy: ProxyServer, host: string, status: number): ProxyError {
  const details = { host, why: status };
  // tinyproxy answers a wrong password with 401.
  if (status === 407 || status === 401)
    return new ProxyError(proxy.headers["proxy-authorization"] ? "wrongLogin" : "noLogin", proxy, details);
  return new ProxyError(status >= 500 ? "noRoute" : "denied", proxy, details);
}
