import type { FileLink, Message, OutgoingFile } from "@/adapters/adapter";
import { escapeMarkdown } from "@/adapters/text/escape";
import type { UnsentCause } from "@/features/channels/file-rules";
import type { Attachment, OmittedFile } from "@/features/sandbox/schema";
import { attachmentContent, attachmentsOf } from "@/features/sandbox/server/attachments/read";
import { asLocale, type Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { workspacePath } from "@/lib/paths";
import { db } from "@/server/database/client";
import { localUrl, settings } from "@/server/settings";

/** What every mail program draws. */
const SHOWN_IN_PLACE = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** The files that a run's answer links. `url` is its page, which asks a reader to sign in and then shows them. */
export type RunFiles = { runId: string; kept: Attachment[]; omitted: OmittedFile[]; url: string; locale: Locale };

/** For each of `kept`, why it does not come with the message, if so. */
export type Causes = (UnsentCause | null | undefined)[];

/** Null if it links none. A text task's words are never links. */
export async function filesOf({ type, run, verbatim }: Message): Promise<RunFiles | null> {
  if (type === "alert" || verbatim || run?.status !== "succeeded") return null;
  const { kept, omitted } = await attachmentsOf(run.id);
  if (kept.length + omitted.length === 0) return null;
  const { owner, workspace } = await db().run.findUniqueOrThrow({
    where: { id: run.id },
    select: { owner: { select: { locale: true } }, workspace: { select: { slug: true } } },
  });
  const url = (settings().CARILLON_PUBLIC_URL ?? localUrl()) + workspacePath(workspace.slug, "runs", run.id);
  return { runId: run.id, kept, omitted, url, locale: asLocale(owner.locale) ?? "en" };
}

const contentIdOf = (runId: string, index: number): string => `${index}.${runId}@carillon`;

export type CarriedFiles = { bytes: number; readFiles(): Promise<OutgoingFile[]> };

/** The files at `indexes`, whose content is read only when asked for. */
export function carriedFiles(files: RunFiles | null, indexes: number[]): CarriedFiles {
  if (!files) return { bytes: 0, readFiles: async () => [] };
  const { runId, kept } = files;
  const carried = [...kept.entries()].filter(([index]) => indexes.includes(index));
  return {
    bytes: carried.reduce((sum, [, { bytes }]) => sum + bytes, 0),
    async readFiles() {
      const read: OutgoingFile[] = [];
      for (const [index, { name, contentType }] of carried) {
        const content = await attachmentContent(runId, name);
        read.push({ name, contentType, content, contentId: contentIdOf(runId, index) });
      }
      return read;
    },
  };
}

/** A paragraph of Markdown for each file that is linked instead of sent. */
export function describeUnsent({ kept, url, locale }: RunFiles, causes: Causes): string[] {
  const label = translate(locale, `channels.files.${settings().CARILLON_PUBLIC_URL ? "open" : "openLocally"}`);
  return kept.flatMap(({ name }, index) => {
    const cause = causes[index];
    if (!cause) return [];
    const said = translate(locale, `channels.files.unsent.${cause}`, { name: asCode(name) });
    return `${said} [${label}](${url})`;
  });
}

/** So that no service takes `notes.md` for a web address. */
function asCode(name: string): string {
  return name.includes("`") ? escapeMarkdown(name) : `\`${name}\``;
}

/** The message with something in place of each link to a file, and a line for each file that is old or that it lacks. */
export function withFiles(message: Message, files: RunFiles, causes: Causes, showsImages: boolean): Message {
  const { runId, kept, omitted, url, locale } = files;
  const linked = kept.map(({ path, name, contentType }, index): FileLink => {
    if (causes[index]) return { path, name, url };
    const isShown = showsImages && SHOWN_IN_PLACE.includes(contentType);
    return { path, name, contentId: isShown ? contentIdOf(runId, index) : undefined };
  });
  const lines = [
    ...kept.flatMap(({ name, isFromEarlierRun }) =>
      isFromEarlierRun ? translate(locale, "sandbox.fromEarlierRun", { name: asCode(name) }) : [],
    ),
    ...describeUnsent(files, causes),
    ...omitted.map(({ path, cause }) => translate(locale, "sandbox.omitted", { path: asCode(path), cause })),
  ];
  return {
    ...message,
    files: [...linked, ...omitted.map(({ path }) => ({ path, name: path }))],
    footer: lines.join("\n\n") || undefined,
  };
}
