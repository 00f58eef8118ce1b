import pino from "pino";
import { describeFault, redact, secretsIn } from "./log-redaction";
import { processWide } from "./process-wide";
import type { Settings } from "./settings";

// A log collector that has stalled must not hold up a fire, nor fill the memory.
const MAX_UNWRITTEN_BYTES = 16 * 1024 * 1024;

const hidden = processWide("hiddenFromLogs", () => ({ secrets: [] as string[] }));

const gathered = processWide<{ lines?: string[] }>("gatheredLogLines", () => ({}));

/** What `work` logs goes out in one write, which for a crowd costs far less than one for each line. */
export function logTogether(work: () => void): void {
  const lines: string[] = [];
  gathered.lines = lines;
  try {
    work();
  } finally {
    gathered.lines = undefined;
    if (lines.length > 0) write(lines.join(""));
  }
}

function write(line: string): void {
  if (gathered.lines) gathered.lines.push(line);
  else if (process.stdout.writableLength < MAX_UNWRITTEN_BYTES) process.stdout.write(redact(line, hidden.secrets));
}

export const log = processWide("log", () =>
  pino(
    {
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeFault },
    },
    { write },
  ),
);

export function configureLog(settings: Settings): void {
  log.level = settings.CARILLON_LOG_LEVEL;
  hidden.secrets = secretsIn(settings);
  // A collector that has gone away is no reason to stop.
  process.stdout.on("error", () => {});
}
