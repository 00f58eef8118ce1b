import type { Actor } from "@/access/actor";
import { openFile } from "@/features/sandbox/server/files";
import { AppError } from "@/lib/errors";
import { resolvePath } from "@/lib/file-links";
import { gatherInSlices } from "@/server/slices";
import { READ_FILE } from "../recordings/calls";
import { parseReply } from "../recordings/match";
import type { RecordedRun } from "../recordings/runs";
import { loadContent } from "../recordings/store";

/** Of a document that an agent read, only the text is known. Undefined is a file that nothing is known of. */
export type TrialFile = { bytes: Buffer } | { text: string } | "missing" | undefined;
export type TrialFiles = Map<string, TrialFile>;

export const pathsReadBy = ({ calls }: RecordedRun): string[] => [
  ...new Set(calls.filter(({ name }) => name === READ_FILE).map(({ input }) => resolvePath(String(input.path)))),
];

/** As the run read it, before it wrote there. */
export async function recordedFile({ calls }: RecordedRun, path: string): Promise<TrialFile> {
  const read = calls.find(({ name, input }) => name === READ_FILE && resolvePath(String(input.path)) === path);
  const json = read && (await loadContent(read, "reply"))?.toString();
  if (!json) return undefined;
  const { value, data } = parseReply(json);
  if (value === undefined) return data && "isMissing" in data ? "missing" : undefined;
  if (typeof value === "string") return { bytes: Buffer.from(value, "base64") };
  return /\.(pdf|xlsx|docx)$/i.test(path) ? { text: value.text ?? "" } : { bytes: Buffer.from(value.text ?? "") };
}

/** From the sandbox as it is now, if the file has not changed since the run began. */
export async function unchangedFile(owner: Actor, run: RecordedRun, path: string): Promise<TrialFile> {
  try {
    const { file, content } = await openFile(owner, { conversationId: String(run.conversationId), path });
    return file.version <= Number(run.startedAt) ? { bytes: await gatherInSlices(content) } : undefined;
  } catch (error) {
    if (error instanceof AppError) return "missing";
    throw error;
  }
}
