import { v5 as uuidOf } from "uuid";
import type { Adapter, Message, Part } from "@/adapters/adapter";
import { partsOf } from "@/adapters/parts";
import { checkLimits, type FileFailures } from "@/features/channels/file-rules";
import type { Ask } from "@/ledger/outbox";
import type { Head } from "./heads";
import { type Causes, describeUnsent, type RunFiles, withFiles } from "./run-files";

/**
 * What a delivery sends next. A chat gets the text first, then each file, and then a notice that links those that
 * failed. A mail or a webhook gets its files inside the text's one part.
 */
export type NextPart = {
  /** The attachments that it carries, by their places in the run's list. */
  indexes: number[];
  isLast: boolean;
} /** `fallback` is the same message with links in place of its files. */ & (
  | { kind: "text"; part: Part; fallback?: Part }
  | { kind: "notice"; part: Part }
  | { kind: "file"; part: Pick<Part, "id" | "to"> }
);

/** Null if there is nothing left to send. */
export async function nextPart(
  delivery: Head,
  adapter: Adapter,
  message: Message,
  files: RunFiles | null,
): Promise<NextPart | null> {
  if (!files) return nextText(delivery, adapter, message);
  const causes = checkLimits(files.kept, adapter.fileLimits, !adapter.sendFile);
  const indexes = [...causes.keys()].filter((index) => !causes[index]);
  const sending = { delivery, adapter, message, files, causes, indexes };
  return adapter.sendFile || indexes.length === 0 ? nextInChat(sending) : nextWithFilesInside(sending);
}

type Sending = {
  delivery: Head;
  adapter: Adapter;
  message: Message;
  files: RunFiles;
  causes: Causes;
  indexes: number[];
};

function envelopeOf({ id, toUser, toChat, toThread }: Head, name: string | null): Pick<Part, "id" | "to"> {
  const to = { userId: toUser ?? undefined, chatId: toChat ?? undefined, threadId: toThread ?? undefined };
  return { id: name ? uuidOf(name, id) : id, to };
}

function buttonsOf({ id, ask }: Head): Part["buttons"] {
  const buttons = (ask as Ask | null)?.buttons.map((button) => ({ ...button, value: `${id} ${button.value}` }));
  return buttons?.length ? buttons : undefined;
}

async function nextText(
  delivery: Head,
  adapter: Adapter,
  message: Message,
): Promise<(NextPart & { kind: "text" }) | null> {
  const { partsSent, replaces } = delivery;
  // An edit is of the last part, which has the buttons.
  const contents = (await partsOf(adapter, message)).slice(replaces ? -1 : 0);
  const content = contents[partsSent];
  if (content === undefined) return null;
  const isLast = partsSent + 1 === contents.length;
  const controls = { buttons: isLast ? buttonsOf(delivery) : undefined, replaces: replaces ?? undefined };
  const part = { ...envelopeOf(delivery, partsSent > 0 ? String(partsSent) : null), content, message, ...controls };
  return { kind: "text", part, indexes: [], isLast };
}

async function nextWithFilesInside({
  delivery,
  adapter,
  message,
  files,
  causes,
  indexes,
}: Sending): Promise<NextPart | null> {
  const linkedFor = (cause: Causes[number]): Message =>
    withFiles(
      message,
      files,
      causes.map((known) => known ?? cause),
      false,
    );
  // Text that needs several mails leaves no room for files.
  if ((await partsOf(adapter, linkedFor("refused"))).length > 1)
    return nextText(delivery, adapter, linkedFor("tooLarge"));
  const next = await nextText(delivery, adapter, withFiles(message, files, causes, true));
  return next && { ...next, indexes, fallback: (await nextText(delivery, adapter, linkedFor("refused")))?.part };
}

async function nextInChat({ delivery, adapter, message, files, causes, indexes }: Sending): Promise<NextPart | null> {
  const failures = delivery.fileFailures as FileFailures | null;
  const [index, ...later] = indexes.filter((each) => !delivery.filesSent.includes(each) && !failures?.causes[each]);
  const text = await nextText(delivery, adapter, withFiles(message, files, causes, false));
  if (text) return { ...text, isLast: text.isLast && index === undefined };
  if (index !== undefined) {
    const isLast = later.length === 0 && !failures;
    return { kind: "file", part: envelopeOf(delivery, `file ${index}`), indexes: [index], isLast };
  }
  if (!failures) return null;

  const lines = describeUnsent(
    files,
    files.kept.map((_, each) => failures.causes[each]),
  );
  const notice = { ...message, markdown: lines.join("\n\n") };
  const contents = await partsOf(adapter, notice);
  const content = contents[failures.noticePartsSent];
  if (content === undefined) return null;
  const part = { ...envelopeOf(delivery, `notice ${content}`), content, message: notice };
  return { kind: "notice", part, indexes: [], isLast: failures.noticePartsSent + 1 === contents.length };
}
