// All that a scheduled run sends before it has done anything.
import { createTask } from "@/features/tasks/server/create";
import { givenMcpTools } from "../../tests/support/mcp-tools";
import { startMockModel } from "../../tests/support/mock-model";
import { tokensIn } from "../../tests/support/tokens";
import { count, type Finding } from "../report";
import { type Lab, newInstall, withServer } from "../rig";
import { fire, SUMMARY_TASK } from "./fire";

const CASES = [
  { work: "A bare scheduled run", mcpTools: 0, most: 1500 },
  { work: "The same with 200 MCP tools", mcpTools: 200, most: 2500 },
];

export async function bareRun(lab: Lab): Promise<Finding[]> {
  const model = await startMockModel(() => "Nothing is blocked.");
  const findings: Finding[] = [];
  try {
    for (const { work, mcpTools, most } of CASES) {
      model.reset();
      const install = await newInstall(lab, "postgres", async (owner) => {
        await givenMcpTools(owner, mcpTools);
        await createTask(owner, SUMMARY_TASK);
      });
      await withServer({ ...install.env, ...model.env }, () => fire(install));
      const sent = model.requests.reduce((total, request) => total + tokensIn(request), 0);
      findings.push({ work, measured: `${count(sent)} tokens`, target: [count(most), sent <= most] });
    }
  } finally {
    await model.stop();
  }
  return findings;
}
