import type { ModelMessage, SystemModelMessage } from "ai";

// Anthropic caches a request only up to its marks, of which it takes four. The other providers need none.

const MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** What Anthropic charges for input that it writes to its cache, against other input. */
export const CACHE_WRITE_FACTOR = 1.25;

/** The tools come before it, so this covers them too. Every run of the agent shares it. */
export const markedSystem = (content: string): SystemModelMessage => ({
  role: "system",
  content,
  providerOptions: MARK,
});

/** Marks the end, the end of the run's last request, and the end of the history, which the next run will share. */
export function withCacheMarks(messages: ModelMessage[], historyLength: number): ModelMessage[] {
  // Anthropic looks back only twenty blocks from a mark, and one turn can have more.
  const lastRequestLength = messages.findLastIndex(({ role }) => role === "assistant");
  const lengths = [historyLength, lastRequestLength > historyLength ? lastRequestLength : 0, messages.length];
  return messages.map((message, place) =>
    lengths.includes(place + 1) ? { ...message, providerOptions: MARK } : message,
  );
}
