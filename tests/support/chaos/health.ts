import { setTimeout as sleep } from "node:timers/promises";
import type { TestServer } from "../server";
import { eventually } from "../wait";

/** Such as `503 {"status":"down",…}`. */
export const healthOf = ({ url }: TestServer): Promise<string> =>
  fetch(`${url}/api/health`).then(
    async (response) => `${response.status} ${await response.text()}`,
    () => "no answer",
  );

/** Null once every server's health matches. Otherwise what one said at the limit. */
export function unlessHealthSays(servers: TestServer[], wanted: RegExp, withinMs: number): Promise<string | null> {
  return eventually(async () => {
    const other = (await Promise.all(servers.map(healthOf))).find((said) => !wanted.test(said));
    if (!other) return null;
    await sleep(500);
    throw new Error(other);
  }, withinMs).catch(({ message }) => message);
}
