import { answering } from "@/server/thread-calls";
import type { SourceFile } from "../files";
import { type Folder, readFolder } from "../folder";

/** One that is nested too deep to be written is no job, and is refused as such. */
function asJson(job: unknown): string {
  try {
    return JSON.stringify(job);
  } catch {
    return "null";
  }
}

/** Each job is JSON, since thousands of objects would be built in one go as they arrive. */
function readWithJobsAsJson(files: SourceFile[], topAgent?: string): Folder {
  const folder = readFolder(files, topAgent);
  return { ...folder, agents: folder.agents.map((agent) => ({ ...agent, jobs: agent.jobs.map(asJson) })) };
}

const functions = { readWithJobsAsJson };
export type ImportFunctions = typeof functions;

export default answering(functions);
