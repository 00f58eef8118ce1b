import mime from "mime";
import type { Actor } from "@/access/actor";
import { type Content, goesToFile, type SavableResult } from "@/agent/savable";
import { trimToTokens } from "@/agent/tokens";
import { failure, type Tool, type ToolResult } from "@/agent/tool";
import type { ToolContext, ToolSource } from "@/agent/tool-source";
import { AppError } from "@/lib/errors";
import { describeError } from "@/server/describe-error";
import { isImage } from "@/server/documents/format";
import { startOf } from "@/server/documents/parts";
import { readDocument } from "@/server/documents/read";
import { encodeInSlices } from "@/server/slices";
import { onReplacing } from "../../notes";
import { filePath } from "../files";
import { prepareImage } from "../images";
import { addressesIn } from "./addresses";
import { automaticPath, saveWithRoom } from "./automatic-files";

const SANDBOX_OFF = "This agent's sandbox is switched off.";
const ASK_FOR_LESS =
  "Ask the source for less at a time, with a filter or its own paging. If you can't, say in your answer what you did not see.";

const MOST_COPIED_CHARS = 1_000_000;
const START_TOKENS = 6000;

type ResultFile = { path: string; bytes: Uint8Array; outline?: Content["outline"] };

const paragraphs = (...texts: (string | false | undefined)[]): string => texts.filter(Boolean).join("\n\n");

export async function describeFile(
  owner: Actor,
  { path, bytes, outline }: ResultFile,
  signal: AbortSignal,
): Promise<string> {
  const saved = `Saved whole to ${path} (${bytes.length} bytes).`;
  if (isImage(bytes)) return `${saved} It is an image.`;
  const reading = outline ?? (await readDocument(owner, { bytes, name: path }, signal));
  if ("problem" in reading) return `${saved} ${reading.problem}`;
  const wayOn = reading.parts > 1 ? ` Work on it with code, or read_file its ${reading.parts} parts.` : "";
  return `${saved}${wayOn}\n${reading.shape}`;
}

async function save(
  context: ToolContext,
  contents: Content[],
  saveTo: string | undefined,
  signal: AbortSignal,
): Promise<Pick<ToolResult, "text" | "files" | "saved">> {
  const files = await Promise.all(
    contents.map(async ({ body, extension, outline }, index) => {
      const bytes = typeof body === "string" ? await encodeInSlices(body) : body;
      return { path: (index === 0 && saveTo) || (await automaticPath(bytes, extension)), bytes, outline };
    }),
  );
  const sizes = new Map(files.map(({ path, bytes }) => [path, bytes.length]));
  const replacedUploads = await saveWithRoom(context, files);
  const descriptions = await Promise.all(files.map((file) => describeFile(context.owner, file, signal)));
  return {
    text: paragraphs(...descriptions, onReplacing(replacedUploads)),
    saved: files[0]?.bytes,
    files: [...sizes].map(([path, bytes]) => ({ path, bytes, contentType: mime.getType(path) ?? "text/plain" })),
  };
}

async function showImages(
  context: ToolContext,
  contents: Content[],
  signal: AbortSignal,
): Promise<{ images: string[]; problems: string[] }> {
  const found = contents.flatMap(({ body }) => (typeof body !== "string" && isImage(body) ? [body] : []));
  const prepared = await Promise.all(found.map((bytes) => prepareImage(context, bytes, signal)));
  return {
    images: prepared.flatMap((one) => ("image" in one ? one.image : [])),
    problems: prepared.flatMap((one) => ("problem" in one ? `[${one.problem}]` : [])),
  };
}

/** As much of a result as can be shown, after the reason why there is no file. */
function unsaved(text: string, cause: string): string {
  if (!goesToFile(text, {})) return paragraphs(`[Nothing was saved. ${cause}]`, text);
  return paragraphs(
    `[This is only the start, and the whole could not be saved. ${cause} ${ASK_FOR_LESS}]`,
    startOf(text),
  );
}

/** A script gets the data, and its trace only the text's start. Copying megabytes of that would hold up fires. */
function textBesideData({ text, data }: ToolResult): string {
  return data && text.length > MOST_COPIED_CHARS ? trimToTokens(text, START_TOKENS) : text;
}

/** Carries out a tool's `save_to`, and saves a result that is too large or no text without being asked. */
export function savingResults(tool: Tool, context: ToolContext): Tool {
  return {
    ...tool,
    async run(input, signal) {
      const { save_to: typed } = input as { save_to?: unknown };
      // Before the call, which may be one that can't be repeated.
      if (typed && !context.has("sandbox")) return failure(`${SANDBOX_OFF} Make the call again without save_to.`);
      const asked = typed ? filePath(String(typed)) : undefined;

      const answer = await tool.run(input, signal);
      const { head, contents, ...result }: SavableResult =
        typeof answer === "string" ? { text: answer, isError: false } : answer;
      // An error must not take the place of a good file, or pass for one.
      const saveTo = result.isError ? undefined : asked;
      const notes = asked && !saveTo ? ["[Nothing was written to the path in save_to.]"] : [];
      const saying = (text: string): string => paragraphs(head, text, ...notes);
      if (!contents && !goesToFile(result.text, { save_to: saveTo })) return { ...result, text: saying(result.text) };

      // A run that holds private data may follow the addresses that it was given. These stand for the text, which
      // now lacks them, and which repeats a path of the model's own choosing.
      if (context.privateData.sources.size > 0) {
        result.meta = { storedAddresses: await addressesIn([head ?? "", result.text]), ...result.meta };
      }
      if (context.isInScript && !saveTo) return { ...result, text: saying(textBesideData(result)) };
      const unasked = context.isInScript ? [] : (contents ?? []).slice(saveTo ? 1 : 0);
      const { images, problems } = await showImages(context, unasked, signal);
      if (images.length > 0) result.images = images;
      notes.push(...problems);
      if (!context.has("sandbox")) return { ...result, text: saying(unsaved(result.text, SANDBOX_OFF)) };
      try {
        const { text, ...written } = await save(
          context,
          contents ?? [{ body: result.text, extension: "txt" }],
          saveTo,
          signal,
        );
        return { ...result, text: saying(text), ...written };
      } catch (error) {
        if (!(error instanceof AppError)) throw error;
        const wasMade = tool.effect(input).kind === "read" ? "" : " The call itself was made, so don't repeat it.";
        const text = saying(unsaved(result.text, describeError(error, "en").message + wasMade));
        return { ...result, text, isError: result.isError || saveTo !== undefined };
      }
    },
  };
}

/** For an extension, all of whose tools are to have their results saved. */
export function withSavedResults<Extension extends { tools: ToolSource }>(extension: Extension): Extension {
  const tools: ToolSource = async (context) => {
    const loaded = await extension.tools(context);
    return { ...loaded, tools: loaded.tools.map((tool) => savingResults(tool, context)) };
  };
  return { ...extension, tools };
}
