import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import { portOf } from "../guarded-fetch-rules";
import { type Settings, settings } from "../settings";
import { checkForProxy, guardedLookup, mayNameToProxy, openGuardedTunnel, publicLookup } from "./guard";
import { refusalOf } from "./proxy-error";
import { type Destination, isSecure, type ProxyServer, proxyFor } from "./proxy-rules";
import { connectToProxy, openTunnel } from "./tunnel";

/** Who chose the address. A member's, which includes a model's, is guarded. */
type Chooser = "member" | "operator";
type Undici = typeof import("undici");

let loaded: Promise<Undici> | undefined;

/** At its first use, and once, since each `import()` resolves the package anew. */
export function loadUndici(): Promise<Undici> {
  loaded ??= import("undici");
  return loaded;
}

/** Plain HTTP is handed to the proxy whole where that is safe, since most proxies open tunnels only to port 443. */
function isForwarded(destination: Destination, chooser: Chooser): boolean {
  return !isSecure(destination) && (chooser === "operator" || mayNameToProxy(destination));
}

async function connectThrough(proxy: ProxyServer, destination: Destination, chooser: Chooser): Promise<Socket> {
  if (!isForwarded(destination, chooser))
    return chooser === "member" ? openGuardedTunnel(proxy, destination) : openTunnel(proxy, destination);
  if (chooser === "member") await checkForProxy(destination);
  return connectToProxy(proxy);
}

/** `fetch` would turn a 407 into an error with no cause, and tinyproxy's 401 would pass for the site's. */
function asksForLogin(status: number, server: unknown): boolean {
  return status === 407 || (status === 401 && String(server).startsWith("tinyproxy"));
}

function forwarding(chooser: Chooser): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const url = new URL(options.origin ?? "");
    const proxy = isForwarded(url, chooser) && proxyFor(url, settings());
    if (!proxy) return dispatch(options, handler);
    // Only `fetch` calls this, and it gives its headers as a record.
    const headers = { ...(options.headers as Record<string, string>), ...proxy.headers };
    return dispatch(
      { ...options, path: url.origin + options.path, headers },
      {
        onRequestStart: (...given) => handler.onRequestStart?.(...given),
        onResponseStart: (controller, status, given, text) =>
          asksForLogin(status, given.server)
            ? controller.abort(refusalOf(proxy, url.hostname, status))
            : handler.onResponseStart?.(controller, status, given, text),
        onResponseData: (...given) => handler.onResponseData?.(...given),
        onResponseEnd: (...given) => handler.onResponseEnd?.(...given),
        onResponseError: (...given) => handler.onResponseError?.(...given),
      },
    );
  };
}

function build({ Agent, buildConnector }: Undici, chooser: Chooser, options: { isPatient: boolean }): Dispatcher {
  const connectors = { open: buildConnector({}), checked: buildConnector({ lookup: publicLookup }) };
  const agent = new Agent({
    ...(options.isPatient && { headersTimeout: 0, bodyTimeout: 0 }),
    connect(target, callback) {
      const fail = (error: unknown): void => callback(error as Error, null);
      try {
        const proxy = proxyFor(target, settings());
        if (proxy) return void connectThrough(proxy, target, chooser).then((socket) => callback(null, socket), fail);
        const isChecked = chooser === "member" && guardedLookup(target.hostname, portOf(target));
        connectors[isChecked ? "checked" : "open"](target, callback);
      } catch (error) {
        fail(error);
      }
    },
  });
  return settings().HTTP_PROXY ? agent.compose(forwarding(chooser)) : agent;
}

// Kept with the settings, since an open connection is reused without another check.
const dispatchers = new WeakMap<Settings, Partial<Record<Chooser, Dispatcher>>>();

/** It waits without limit, since a model may think for minutes between two bytes. Callers set their own deadlines. */
export function dispatcherFor(undici: Undici, chooser: Chooser): Dispatcher {
  const known = dispatchers.get(settings()) ?? {};
  dispatchers.set(settings(), known);
  known[chooser] ??= build(undici, chooser, { isPatient: true });
  return known[chooser];
}

/** Sends Node's own `fetch` through the proxy, and with it the ping, the sign-in providers and Inngest. */
export async function proxyGlobalFetch(): Promise<void> {
  if (!settings().HTTPS_PROXY && !settings().HTTP_PROXY) return;
  const undici = await loadUndici();
  undici.setGlobalDispatcher(build(undici, "operator", { isPatient: false }));
}
