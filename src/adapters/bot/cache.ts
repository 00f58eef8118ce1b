import { createHash } from "node:crypto";

const MAX_ENTRIES = 5000;
export const HOUR_MS = 3_600_000;

type Cache<Value> = {
  /** A failure to load is not kept. */
  get(key: unknown, load: () => Promise<{ value: Value; keepMs: number }>): Promise<Value>;
  delete(key: unknown): void;
};

const digest = (key: unknown): string => createHash("sha256").update(JSON.stringify(key)).digest("base64");

/** Keeps what a service said for a while. Put the whole config in the key, or a wrong secret gets another's token. */
export function createCache<Value>(): Cache<Value> {
  const entries = new Map<string, { value: Value; until: number }>();
  return {
    async get(key, load) {
      const id = digest(key);
      const known = entries.get(id);
      if (known && known.until > Date.now()) return known.value;
      const { value, keepMs } = await load();
      if (entries.size >= MAX_ENTRIES) entries.clear();
      entries.set(id, { value, until: Date.now() + keepMs });
      return value;
    },
    delete: (key) => entries.delete(digest(key)),
  };
}
