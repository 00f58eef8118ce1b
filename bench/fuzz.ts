// Feeds our parsers spoilt input. Each target runs in a process, so that a hang or a blow-up of memory can be reported.
import { fork } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Argument, Command } from "commander";
import fc from "fast-check";
import { TARGETS } from "../tests/support/fuzz/targets";

// Limits for one case. Slowness is judged by the CPU's time, so a busy machine finds no more than a quiet one.
const SLOW_MS = { onMainThread: 500, inThread: 5000 };
const HUNG_MS = 60_000;
const HEAP_MB = 512;
const SHRINK_MS = 15_000;

type Job = { name: string; seed: number; cases: number; seconds: number; path?: string };
type Finding = { path: string; input: unknown; cause: string };

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const tell = (message: object) => new Promise((sent) => process.send(message, sent));

/** Tells the parent of each case before it begins, in case it is the last. */
async function fuzz({ name, seed, cases, seconds, path }: Job): Promise<void> {
  const { inputs, check, isInThread } = TARGETS[name];
  const limit = isInThread ? SLOW_MS.inThread : SLOW_MS.onMainThread;
  let [until, hasFailed] = [performance.now() + seconds * 1000, false];
  async function timed(input: unknown): Promise<number> {
    const began = cpuMs();
    await check(input);
    return cpuMs() - began;
  }
  const property = fc.asyncProperty(inputs, async (input) => {
    if (performance.now() > until) throw new fc.PreconditionFailure(true);
    await tell({ input, isShrinking: hasFailed });
    try {
      // The first try may have paid for loading code.
      if ((await timed(input)) > limit && (await timed(input)) > limit) throw new Error(`It took over ${limit} ms.`);
    } catch (error) {
      if (!hasFailed) [until, hasFailed] = [performance.now() + SHRINK_MS, true];
      throw error;
    }
  });
  const { counterexample, counterexamplePath, errorInstance } = await fc.check(property, {
    seed,
    path,
    numRuns: path ? 1 : cases,
  });
  const cause = String((errorInstance as Error)?.stack)
    .split("\n")
    .slice(0, 12)
    .join("\n");
  if (counterexample) await tell({ path: counterexamplePath, input: counterexample[0], cause });
  process.exit();
}

async function inProcess(job: Job): Promise<{ cases: number; finding?: Finding }> {
  const child = fork(import.meta.filename, [JSON.stringify(job)], {
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    serialization: "advanced",
    silent: true,
  });
  let cases = 0;
  let last: Partial<Finding> = {};
  const watch = setTimeout(() => child.kill("SIGKILL"), HUNG_MS);
  child.on("message", (message: Partial<Finding> & { isShrinking?: boolean }) => {
    watch.refresh();
    last = message;
    if (message.isShrinking === false) cases += 1;
  });
  const [errors, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  clearTimeout(watch);
  if (code === 0) return { cases, finding: last.cause ? (last as Finding) : undefined };
  const cause = child.killed ? `It had not ended after ${HUNG_MS} ms.` : (/FATAL ERROR.*/.exec(errors)?.[0] ?? errors);
  return { cases, finding: { path: job.path ?? String(cases - 1), input: last.input, cause } };
}

/** A long repeat is shown once, with its count. */
const brief = (text: string): string =>
  text.replace(/(.{1,40}?)\1{20,}/gs, (all, piece) => `«${piece} ×${all.length / piece.length}»`).slice(0, 2000);

async function main(): Promise<void> {
  const command = new Command("npm run fuzz --")
    .addArgument(new Argument("[targets...]", "all, unless some are named").choices(Object.keys(TARGETS)))
    .option("--seed <number>", "decides the cases", Number, 1)
    .option("--cases <number>", "the most for each target", Number, 10_000)
    .option("--seconds <number>", "the longest for each target", Number, 10)
    .option("--path <path>", "repeats one case, as a finding gives it")
    .parse(
      process.argv.slice(3).filter((word) => word !== "--no-web"),
      { from: "user" },
    );
  const options = command.opts<Omit<Job, "name">>();
  if (![options.seed, options.cases, options.seconds].every(Number.isFinite))
    command.error("Each bound, and the seed, must be a number.");

  for (const name of command.args.length > 0 ? command.args : Object.keys(TARGETS)) {
    const { cases, finding } = await inProcess({ name, ...options });
    console.log(`${name}: ${cases} cases, ${finding ? "FAILED" : "no fault"}`);
    if (!finding) continue;
    process.exitCode = 1;
    console.log(`  Input: ${brief(fc.stringify(finding.input))}\n  ${brief(finding.cause)}`);
    console.log(`  Repeat: npm run fuzz -- ${name} --seed ${options.seed} --path ${finding.path}`);
  }
}

await (process.send ? fuzz(JSON.parse(process.argv[2])) : main());
