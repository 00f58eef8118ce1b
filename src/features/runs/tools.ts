import { z } from "zod";
import { defineTool, failure, type Tool } from "@/agent/tool";
import type { ToolSource } from "@/agent/tool-source";
import { settings } from "@/server/settings";
import { rulesOf } from "./run-rules";

export const WRITE_NOTES = "write_notes";
export const REPORT_FAILURE = "report_failure";
export const NOTHING_TO_REPORT = "nothing_to_report";

const reportFailure = defineTool({
  name: REPORT_FAILURE,
  description: "Ends the run as failed and tells its owner why. Call it when you could not do the job.",
  input: z.object({ reason: z.string().trim().min(1).describe("What went wrong, and what would fix it") }),
  effect: () => ({ kind: "read" }),
  run: async ({ reason }) => ({ text: reason, isError: false, ends: "failed" }),
});

const nothingToReport = defineTool({
  name: NOTHING_TO_REPORT,
  description:
    "Ends the run and sends nothing, not even text beside it. Call it only if you have checked and there is no news.",
  input: z.object({}),
  effect: () => ({ kind: "read" }),
  run: async () => ({ text: "Nothing was sent.", isError: false, ends: "quiet" }),
});

const notesInput = z.object({ notes: z.string() });

/** The call itself stores nothing. When the run succeeds, the engine saves what its last such call held. */
function writeNotes(limit: number): Tool {
  return defineTool({
    name: WRITE_NOTES,
    description: `Replaces this task's notes, which its next run is shown. At most ${limit} characters.`,
    input: notesInput,
    effect: () => ({ kind: "read" }),
    async run({ notes }) {
      const { length } = [...notes];
      if (length > limit) return failure(`The notes have ${length} characters, and the limit is ${limit}.`);
      return "The notes will be saved if this run succeeds.";
    },
  });
}

/** How a run with nobody present ends honestly, and remembers. */
export const unattendedTools: ToolSource = async ({ run }) => {
  if (run.origin === "chat") return { tools: [] };
  const always = [reportFailure, writeNotes(settings().CARILLON_MAX_NOTES_CHARS)];
  return { tools: rulesOf(run).quiet ? [...always, nothingToReport] : always };
};
