import { createCache, HOUR_MS } from "./cache";

// Slack and Feishu send an event again if it isn't acknowledged within three seconds.
const LOOK_UP_MS = 1500;

const names = createCache<string>();

/** The name of a person or chat. It is only for show, so without the permission or the time, the id will do. */
export function nameOf(
  config: object,
  id: string,
  lookUp: (signal: AbortSignal) => Promise<string | undefined>,
): Promise<string> {
  const load = async () => ({ value: (await lookUp(AbortSignal.timeout(LOOK_UP_MS))) || id, keepMs: HOUR_MS });
  return names.get([config, id], load).catch(() => id);
}
