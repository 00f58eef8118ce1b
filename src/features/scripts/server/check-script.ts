import { playScript } from "./play-script";

type SyntaxFault = { line: number; message: string };

/** Why the code does not parse, if it doesn't. None of it is run. */
export async function checkScript(code: string, ownerId: string): Promise<SyntaxFault | null> {
  const run = { dueAt: "", timezone: "UTC", input: null };
  const { end } = await playScript({
    script: { code, run, state: "{}", seed: [], startedAt: 0, isOnlyParsed: true },
    ownerId,
    signal: new AbortController().signal,
    answer: async () => ({ stop: null }),
  });
  if (!("error" in end)) return null;
  // The engine finds a missing bracket only after the last line.
  const line = Math.min(end.line ?? 1, code.trimEnd().split("\n").length);
  return { line, message: end.error.replace(/^SyntaxError: /, "") };
}
