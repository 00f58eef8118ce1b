import type { ToolContext } from "@/agent/tool-source";
import { AppError } from "@/lib/errors";
import { hold } from "@/lib/private-data";
import { MAX_FILE_MB, sizeProblem } from "@/server/documents/read";
import { gatherInSlices } from "@/server/slices";
import { openFile } from "./files";
import { privateFilesIn, sourcesOf } from "./private-files";

/** Files whole and in order, if together they are not too large to read. The run then holds their private data. */
export async function loadFiles({ owner, conversation, privateData }: ToolContext, paths: string[]): Promise<Buffer[]> {
  const opened = [];
  for (const path of paths) opened.push(await openFile(owner, { conversationId: conversation.id, path }));
  const found = opened.map(({ file }) => file.path);
  const tooLarge = sizeProblem(opened.reduce((sum, { file }) => sum + file.bytes, 0));
  if (tooLarge) {
    throw new AppError("too_large", "sandbox.errors.tooLargeToRead", {
      values: { paths: found.join(", "), limit: MAX_FILE_MB },
    });
  }
  const contents = await Promise.all(opened.map(({ content }) => gatherInSlices(content)));
  hold(privateData, sourcesOf(await privateFilesIn(conversation.id), found));
  return contents;
}
