import { mapInSlices } from "@/server/slices";
import { threadCalls } from "@/server/thread-pool";
import type { SourceFile } from "../files";
import { type Folder, readFolder } from "../folder";
import type { ImportFunctions } from "./thread";

const MOST_CHARACTERS_INLINE = 50_000;

const inThread = threadCalls<ImportFunctions>("dist/import-thread.mjs");

/** A large file that was edited by hand takes seconds to parse. */
export async function readFolderAside(files: SourceFile[], topAgent?: string): Promise<Folder> {
  const characters = files.reduce((sum, { text = "" }) => sum + text.length, 0);
  if (characters <= MOST_CHARACTERS_INLINE) return readFolder(files, topAgent);
  const folder = await inThread("readWithJobsAsJson", files, topAgent);
  for (const agent of folder.agents) agent.jobs = await mapInSlices(agent.jobs, (json) => JSON.parse(json as string));
  return folder;
}
