import { setMaxListeners } from "node:events";
import { startWakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";
import { settings } from "@/server/settings";
import { startLooks } from "./look";

const MAX_MAILBOXES_AT_ONCE = 50;
const PASS_SECONDS = 5;

type MailWatcher = { stop(): Promise<void> };

/** Runs beside either driver and waits for no mailbox, so a slow one delays neither a fire nor another mailbox. */
export function startMailWatcher(): MailWatcher {
  const stopping = new AbortController();
  setMaxListeners(MAX_MAILBOXES_AT_ONCE, stopping.signal);
  const busy = new Map<string, Promise<void>>();

  async function pass(): Promise<void> {
    const round = { limit: MAX_MAILBOXES_AT_ONCE - busy.size, busyIds: [...busy.keys()], signal: stopping.signal };
    for (const [id, look] of await startLooks(() => new Date(), round)) {
      busy.set(
        id,
        look.finally(() => busy.delete(id)),
      );
    }
  }

  const loop = startWakeLoop(async () => {
    await pass().catch((err) => log.error({ err }, "Could not look for new mail"));
    return new Date(Date.now() + Math.min(PASS_SECONDS, settings().CARILLON_MAIL_POLL_SECONDS) * 1000);
  });
  return {
    async stop() {
      stopping.abort();
      await loop.stop();
      await Promise.all(busy.values());
    },
  };
}
