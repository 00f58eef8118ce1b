import { asBlockedHost, guardedFetch } from "@/server/guarded-fetch";
import type { ModelConfig } from "../model";
import { UnusableModel } from "../model-faults";

const modelFetch: typeof fetch = async (input, init) => {
  // A redirect would take the key along: only an Authorization header is dropped on the way to another host.
  const response = await guardedFetch(input, { ...init, redirect: "manual" }).catch((error) => {
    const blocked = asBlockedHost(error);
    throw blocked ? new UnusableModel("privateAddress", blocked.host) : error;
  });
  if (response.status < 300 || response.status >= 400) return response;
  await response.body?.cancel();
  throw new UnusableModel(
    "refused",
    `HTTP ${response.status}: a redirect is not followed. Use the final address as the base URL.`,
  );
};

export function fetchFor({ keyFault, isGuarded }: ModelConfig): typeof fetch | undefined {
  if (keyFault) return () => Promise.reject(new UnusableModel("badKey", keyFault));
  return isGuarded ? modelFetch : undefined;
}
