import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { nodesOf } from "../support/manual";
import { echo, startMockModel } from "../support/mock-model";
import { freePort } from "../support/net";
import { inheritedEnv, root } from "../support/programs";
import { freshStorage, scratchFolder } from "../support/storage";
import { eventually } from "../support/wait";

/** Each `sh` block, with the output that the `text` block after it shows. */
const steps = nodesOf("docs/tutorial.md", "code").flatMap(({ lang, value }, index, blocks) =>
  lang === "sh" ? [{ commands: value, shown: blocks[index + 1].value }] : [],
);

/** `…` stands for any text, and runs of spaces may differ in length. */
function patternOf(shown: string) {
  const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s*");
  return new RegExp(shown.split("…").map(literal).join(".*"), "s");
}

/** Runs commands in a process group of their own, as a terminal does, so that Ctrl-C reaches all of them. */
function inTerminal(commands: string, env: Record<string, string>) {
  const shell = spawn("bash", ["-e", "-O", "expand_aliases", "-c", commands], { cwd: root, env, detached: true });
  const terminal = {
    output: "",
    exitCode: once(shell, "close").then(([code]) => code),
    async pressCtrlC() {
      if (shell.exitCode === null && shell.signalCode === null) process.kill(-shell.pid, "SIGINT");
      await terminal.exitCode;
    },
  };
  for (const stream of [shell.stdout, shell.stderr]) {
    stream.on("data", (chunk) => {
      terminal.output += chunk;
    });
  }
  onTestFinished(terminal.pressCtrlC);
  return terminal;
}

it("prints what the tutorial shows, from the first account to an agent's result", async () => {
  const lesson = "A window function sees neighbouring rows.";
  const model = await startMockModel((request) => {
    if (!request.prompt.includes("SQL")) return echo(request);
    return request.attempt === 0 ? { toolCalls: [{ name: "write_notes", input: { notes: "Windows" } }] } : lesson;
  });
  onTestFinished(model.stop);

  const PORT = String(await freePort());
  const storage = await freshStorage("embedded");
  const env = { ...inheritedEnv, ...storage, PORT, HOME: scratchFolder(), npm_config_update_notifier: "false" };
  // What the reader fills in.
  const blanks = {
    YOUR_URL: model.env.OPENAI_BASE_URL,
    YOUR_KEY: model.env.OPENAI_API_KEY,
    YOUR_MODEL: model.env.CARILLON_MODEL,
    TASK_ID: "",
  };
  let server: ReturnType<typeof inTerminal> | undefined;
  let aliases = "";
  let lastOutput = "";

  for (const { commands, shown } of steps) {
    const typed = commands.replace(/\b(YOUR_\w+|TASK_ID)\b/g, (blank) => blanks[blank]);
    const expected = patternOf(shown.replace(":3000", `:${PORT}`));
    if (commands.endsWith("npm start")) {
      await server?.pressCtrlC();
      server = inTerminal(typed, env);
      await eventually(() => expect(server.output).toMatch(expected), 120_000);
      continue;
    }
    const terminal = inTerminal(aliases + typed, env);
    expect(await terminal.exitCode, terminal.output).toBe(0);
    expect(terminal.output, commands).toMatch(expected);
    lastOutput = terminal.output;
    aliases += /^alias .*\n/m.exec(commands)?.[0] ?? "";
    if (commands.includes("cron create")) blanks.TASK_ID = JSON.parse(lastOutput).id;
  }

  expect(JSON.parse(lastOutput)).toMatchObject({
    output: lesson,
    steps: expect.arrayContaining([expect.objectContaining({ name: "write_notes" })]),
  });
});
