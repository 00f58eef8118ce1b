import { expect, onTestFinished } from "vitest";
import type { Adapter, Address, InboundMessage } from "@/adapters/adapter";
import { loadSettings } from "@/server/settings";
import { eventually } from "../../support/wait";

type Fake = { url: string; config: object; stop(): Promise<void> };

/** An adapter set up for a fake, which is stopped when the test ends. */
export async function givenBot<Service extends Fake>(adapter: Adapter, starting: Promise<Service>) {
  loadSettings({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
  const fake = await starting;
  onTestFinished(fake.stop);
  const configWith = (changes = {}) => adapter.config.parse({ ...fake.config, ...changes, apiUrl: fake.url });
  const accepted: InboundMessage[] = [];
  const store = { gate: async () => {}, tries: 0 };

  async function accept(message: InboundMessage) {
    store.tries++;
    await store.gate();
    accepted.push(message);
  }

  function listen({ changes = {}, webhookUrl = null as string | null } = {}) {
    const stopper = new AbortController();
    let isConnected = false;
    const onConnected = () => {
      isConnected = true;
    };
    /** "resolved", or the error's message. */
    const ended = adapter.inbound
      .listen(configWith(changes), { accept, onConnected, webhookUrl, signal: stopper.signal })
      .then(
        () => "resolved",
        (error) => error.message,
      );
    const stop = () => {
      stopper.abort();
      return ended;
    };
    onTestFinished(async () => void (await stop()));
    return { ended, stop, connected: () => eventually(() => expect(isConnected).toBe(true)) };
  }

  async function sendAll(
    markdown: string,
    to: Address,
    { changes = {}, id = "", title = null, before = () => {} } = {},
  ) {
    const message = { type: "result", title, markdown } as const;
    const outcomes = [];
    for (const content of adapter.split(message)) {
      before();
      const part = { id: id || crypto.randomUUID(), content, message, to };
      outcomes.push(await adapter.send(configWith(changes), part, new AbortController().signal));
    }
    return outcomes;
  }

  return {
    fake,
    accepted,
    store,
    listen,
    sendAll,
    send: async (...given: Parameters<typeof sendAll>) => (await sendAll(...given))[0],
    receive: (request, changes = {}) => adapter.inbound.receive(configWith(changes), request, accept),
    texts: () => accepted.map(({ text }) => text),
    /** Keeps `accept` waiting until the function returned is called. */
    holdStore() {
      let release: () => void;
      const held = new Promise<void>((resolve) => {
        release = resolve;
      });
      store.gate = () => held;
      return release;
    },
  };
}

export async function acknowledged(saying: Promise<{ acknowledged(): boolean }> | { acknowledged(): boolean }) {
  const said = await saying;
  await eventually(() => expect(said.acknowledged()).toBe(true));
}
