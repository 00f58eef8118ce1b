import { z } from "zod";
import type { StepExtension } from "@/agent/extension";
import type { ParentTool } from "@/agent/parent-tool";
import { failure, type Tool, type ToolResult } from "@/agent/tool";
import type { ToolContext } from "@/agent/tool-source";
import type { ScriptMemo } from "@/features/runs/schema";
import { RUN_SCRIPT } from "@/features/runs/tool-names";
import { savingResults } from "@/features/sandbox/server/results/saving";
import { describeCalls, describeFailure, describeLog } from "./server/report";
import { runScript } from "./server/run-script";

const NOTHING = "[It returned nothing. If it calls an async function without await, errors in that are lost.]";

const DESCRIPTION = `Runs the body of an async JavaScript function. You see only what it returns and logs, so use it to page, count, compare and convert data without reading it. It has:
- await tools.NAME(args): any of your tools, with its result whole. http_request gives {status, headers, text}, web_fetch {url, text}, sql_query {rows}, MCP tools {text, structuredContent}. A failure throws, as does HTTP 400+ (see error.status).
- await files.read(path), files.write(path, text)
- await files.readTable(path, {sheet}) for CSV or XLSX (download with save_to), and await csv.parse(text): row objects, with dates as ISO text
- await files.writeTable(path, rows or {sheetName: rows}) for .csv or .xlsx
- dates.format(when, "yyyy-MM-dd HH:mm"), .add(when, {days: -7}), .startOf(when, "week"), .parse(text, pattern): text, in run.timezone. Date itself is UTC.
- run.dueAt, run.timezone, run.input, console.log
No fetch, import or timers. Only files carry over to the next script.`;

const runScriptTool: ParentTool<{ code: string }> = {
  name: RUN_SCRIPT,
  description: DESCRIPTION,
  input: z.object({ code: z.string().min(1) }),
  async runSteps({ code }, step, signal) {
    const { log, end } = await runScript(code, step, signal);
    const memo: ScriptMemo = Object.assign(step.memo, { log });
    if ("stop" in end) return end;

    const isError = "error" in end;
    memo.errorLine = isError ? end.line : undefined;
    const outcome = isError
      ? failure(describeFailure(end, code))
      : await savedIfLarge(end.returned || NOTHING, step.context, signal);
    memo.outcome = outcome.text;
    const parts = [outcome.text, describeCalls(step.calls, isError), describeLog(log)];
    // It can repeat whatever a page said, and no `aroundTool` sees a parent's result to mark it.
    const meta = { isUntrusted: true };
    return { text: parts.filter(Boolean).join("\n\n"), isError, files: outcome.files, meta };
  },
};

/** As any tool's result is. The script's own words give the run no address to follow, so no `meta` is kept of them. */
async function savedIfLarge(
  text: string,
  context: ToolContext,
  signal: AbortSignal,
): Promise<Pick<ToolResult, "text" | "files">> {
  const giving: Tool = { ...runScriptTool, effect: () => ({ kind: "read" }), run: async () => text };
  return (await savingResults(giving, context).run({}, signal)) as ToolResult;
}

export const scripts = {
  name: "scripts",
  tools: async ({ has }: ToolContext) => ({ tools: has("sandbox") ? [runScriptTool] : [] }),
} satisfies StepExtension;
