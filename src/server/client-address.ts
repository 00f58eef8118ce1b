import type { IncomingHttpHeaders } from "node:http";
import ipaddr from "ipaddr.js";
import { bareHost, isLoopbackHost, parseHost } from "./guarded-fetch-rules";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type AddressRange = [Address, number];

/** An address, or a range such as 10.0.0.0/8. */
export function parseRange(text: string): AddressRange | null {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  if (!ipaddr.IPv4.isValidFourPartDecimal(text) && !ipaddr.IPv6.isValid(text)) return null;
  const address = ipaddr.process(text);
  return [address, address.kind() === "ipv4" ? 32 : 128];
}

/** Some proxies add the port, and brackets with it. */
function parseAddress(text: string): Address | null {
  const host = bareHost(parseHost(text.trim())?.host ?? text);
  return ipaddr.isValid(host) ? ipaddr.process(host) : null;
}

/**
 * Where a request came from. Each proxy adds whom it heard from to the end of X-Forwarded-For, so that is read
 * backwards, and only for as long as it was a trusted proxy that spoke.
 */
export function sourceOf(peer: string, forwardedFor: string, trusted: AddressRange[]): string {
  const isTrusted = (address: Address): boolean =>
    trusted.some((range) => range[0].kind() === address.kind() && address.match(range));
  let source = parseAddress(peer);
  for (const hop of forwardedFor.split(",").reverse()) {
    const named = source && isTrusted(source) && parseAddress(hop);
    if (!named) break;
    source = named;
  }
  // One subscriber has a whole /64 to choose from.
  if (source instanceof ipaddr.IPv6) return `${ipaddr.IPv6.networkAddressFromCIDR(`${source.toString()}/64`)}/64`;
  return source?.toString() ?? "unknown";
}

const PROXY_HEADER = /^(forwarded|via|x-forwarded-.+|x-real-ip|(.+-)?(client|connecting)-ip)$/;

/** Whether a program on this machine sent the request for itself. A proxy on this machine sends other people's. */
export function isDirectAndLocal(peer: string, httpVersion: string, headers: IncomingHttpHeaders): boolean {
  // Unless it is told otherwise, nginx adds no header and names its upstream as the host. But it speaks HTTP/1.0.
  if (httpVersion === "1.0" || Object.keys(headers).some((name) => PROXY_HEADER.test(name))) return false;
  return [peer, headers.host ?? "", headers.origin ?? peer].every((name) =>
    isLoopbackHost(parseHost(name)?.host ?? ""),
  );
}
