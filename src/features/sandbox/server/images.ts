import mime from "mime";
import { type Images, MOST_IMAGES } from "@/agent/model-images";
import type { ToolContext } from "@/agent/tool-source";
import { AppError } from "@/lib/errors";
import { describeError } from "@/server/describe-error";
import { runJob } from "@/server/documents/jobs";
import type { Unreadable } from "@/server/documents/protocol";
import { gatherInSlices } from "@/server/slices";
import { openFile } from "./files";
import { loadFiles } from "./load-files";
import { automaticPath, saveWithRoom } from "./results/automatic-files";

// A model is shown a scaled copy, kept among the automatic files. It stays the same when the original is replaced.

const IMAGE_NAME = /\.(png|jpe?g|jfif|gif|webp)$/i;

/** `image` is the copy's path. */
type ShownImage = { image: string; size: string };

export async function prepareImage(
  context: ToolContext,
  bytes: Uint8Array,
  signal: AbortSignal,
): Promise<ShownImage | Unreadable> {
  const scaled = await runJob(context.owner, "image", bytes, signal);
  if ("problem" in scaled) return scaled;
  const path = await automaticPath(scaled.content, scaled.extension);
  try {
    await saveWithRoom(context, [{ path, bytes: scaled.content }]);
    return { image: path, size: scaled.size };
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    return { problem: `It is an image, but can't be shown. ${describeError(error, "en").message}` };
  }
}

/** A file may have been removed since it was named. */
function orNothing(error: unknown): undefined {
  if (!(error instanceof AppError)) throw error;
}

/** The images among a message's files. The message names them all, and read_file says why one is not shown. */
export async function prepareUploads(context: ToolContext, paths: string[], signal: AbortSignal): Promise<string[]> {
  const images: string[] = [];
  for (const path of paths.filter((one) => IMAGE_NAME.test(one)).slice(0, MOST_IMAGES)) {
    const [bytes] = (await loadFiles(context, [path]).catch(orNothing)) ?? [];
    const shown = bytes && (await prepareImage(context, bytes, signal));
    if (shown && "image" in shown) images.push(shown.image);
  }
  return images;
}

/** The newest of these copies, unless they have since been removed or changed. */
export async function loadImages({ owner, conversation }: ToolContext, paths: string[]): Promise<Images> {
  const images: Images = new Map();
  for (const path of new Set(paths.slice(-MOST_IMAGES))) {
    const content = await openFile(owner, { conversationId: conversation.id, path })
      .then((opened) => gatherInSlices(opened.content))
      .catch(orNothing);
    if (content && (await automaticPath(content, path.slice(-3))) === path) {
      images.set(path, { mediaType: mime.getType(path) ?? "", content });
    }
  }
  return images;
}
