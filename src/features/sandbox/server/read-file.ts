import { isUtf8 } from "node:buffer";
import { failure, type ToolResult } from "@/agent/tool";
import type { ToolContext } from "@/agent/tool-source";
import { AppError } from "@/lib/errors";
import { hold } from "@/lib/private-data";
import { describeError } from "@/server/describe-error";
import { documentFormatOf, isImage } from "@/server/documents/format";
import { PART_BYTES } from "@/server/documents/parts";
import type { Reading, Unreadable } from "@/server/documents/protocol";
import { readDocument, sizeProblem } from "@/server/documents/read";
import { gatherInSlices } from "@/server/slices";
import { HOW_TO_CONVERT, withPartNote } from "../notes";
import { isSkillPath } from "../paths";
import { openFile } from "./files";
import { prepareImage } from "./images";
import { privateFilesIn, sourcesOf } from "./private-files";

/** Most files are short text, which needs no other process. */
function readShortText(bytes: Buffer, part = 1): Reading | null {
  if (bytes.length > PART_BYTES || documentFormatOf(bytes) || !isUtf8(bytes) || bytes.includes(0)) return null;
  const text = new TextDecoder().decode(bytes);
  return { text, parts: 1, part: part === 1 ? { text, isCutInside: false } : undefined, shape: "", isData: false };
}

/** So that a script can tell a file that is not there from one that can't be read. Any other error goes on. */
export function asMissing(error: unknown): ToolResult {
  if (!(error instanceof AppError) || error.key !== "sandbox.errors.notFound") throw error;
  return { ...failure(describeError(error, "en").message), data: { isMissing: true } };
}

/** One part of a file's text, or its picture. Long data gives its shape instead, unless a part is asked for. */
export async function readFile(
  context: ToolContext,
  { path, part }: { path: string; part?: number },
  signal: AbortSignal,
): Promise<ToolResult> {
  const { owner, conversation, privateData } = context;
  const { file, content } = await openFile(owner, { conversationId: conversation.id, path });
  const title = `${file.path} (${file.bytes} bytes)`;
  const refusal = ({ problem }: Unreadable, advice: string): ToolResult =>
    failure(`${title} can't be read. ${problem} ${advice}`.trimEnd());
  const tooLarge = sizeProblem(file.bytes);
  if (tooLarge) return refusal(tooLarge, "The shell's head, grep and split can take some of it.");

  const bytes = await gatherInSlices(content);
  hold(privateData, sourcesOf(await privateFilesIn(conversation.id), [file.path]));
  if (isImage(bytes)) {
    if (context.isInScript) return refusal({ problem: "It is an image, which only a model can be shown." }, "");
    const shown = await prepareImage(context, bytes, signal);
    if ("problem" in shown) return refusal(shown, "");
    return { text: `${title} is an image of ${shown.size} pixels.`, isError: false, images: [shown.image] };
  }
  const reading =
    readShortText(bytes, part) ??
    (await readDocument(owner, { bytes, name: file.path, part, wantsText: true }, signal));
  if ("problem" in reading) return refusal(reading, documentFormatOf(bytes) ? "" : HOW_TO_CONVERT);

  const { text, parts, part: asked, shape, isData } = reading;
  if (!asked) throw new AppError("invalid", "errors.input.tooBig", { field: "part", values: { limit: parts } });
  const shown =
    isData && parts > 1 && !part
      ? `${title} is too large to show. Work on it with code, or ask for its ${parts} parts by number.\n${shape}`
      : withPartNote(asked.text || "[The file is empty.]", part ?? 1, parts, asked.isCutInside);
  // A skill's references are instructions, which an admin added.
  return {
    text: shown,
    isError: false,
    data: { text },
    ...(isSkillPath(file.path) && { meta: { isUntrusted: false } }),
  };
}
