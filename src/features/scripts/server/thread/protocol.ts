export type Script = {
  code: string;
  /** The script's `run`. */
  run: {
    dueAt: string;
    timezone: string;
    input: string | null;
    eventType?: string | null;
    files?: string[];
    changes?: unknown;
  };
  /** The JSON of its `state`. */
  state: string;
  /** Four 32-bit numbers, from which `Math.random` follows. */
  seed: number[];
  /** What its clock says until its first call returns. */
  startedAt: number;
  /** It ends as soon as it has been parsed. */
  isOnlyParsed?: boolean;
};

/** Something that a script has asked for and can't do by itself. */
export type Request =
  | { kind: "tool"; name: string; input: unknown }
  | { kind: "ask"; prompt: string }
  | { kind: "readBytes"; path: string }
  | { kind: "write"; path: string; content: Uint8Array };

/** `fingerprint` is the same whenever a script asks for the same. */
export type Asking = { request: Request; fingerprint: string };

/** Joined, `parts` are the JSON of `{value}` or `{error, data}`. The script's clock moves on to `settledAt`. */
export type Reply = { parts: string[]; settledAt: number };

export type Limit = "time" | "memory" | "stack" | "log" | "calls" | "arguments";

/** `returned` is text as it is, anything else as JSON, and null for nothing. `state` is there if it changed. */
export type Ending =
  { returned: string | null; state?: string } | { error: string; line?: number } | { limit: Limit; line?: number };

export type Allowance = { ms: number; memoryMb: number };

export type ThreadOptions = { hasLowPriority?: boolean };

export type Job = { id: number } & ({ script: Script; allowance: Allowance } | { reply: Reply });
/** The `part`s of a long reply go ahead of the job that has its last. */
export type ToThread = Job | { id: number; part: string } | { drop: number };

/** What a script did until it had to wait or ended. `usedMs` is its time so far, and `log` what was not yet sent. */
export type Progress = { log: string; usedMs: number; next: Asking | Ending };
export type FromThread = "ready" | Progress | { logged: string };
