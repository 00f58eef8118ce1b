import { randomUUID } from "node:crypto";
import { Socket } from "node:net";
import MailComposer from "nodemailer/lib/mail-composer";
import { withinFetchTime } from "@/server/guarded-fetch";
import { connectSmtp, MAILER, type MailServer, type SmtpTransport } from "@/server/mail";
import { type Mailbox, withSignIn } from "./account";
import { asMailFault } from "./faults";
import { listFolders, withImap } from "./imap";
import type { Message } from "./messages";
import { OWN_ID_MARK } from "./own-mail";

export type Draft = { to: string[]; cc?: string[]; subject: string; text: string };
type Sent = { accepted: string[]; rejected: string[] };

/** These file what is sent through them, so a copy of ours would be a second. */
const KEEPS_SENT_MAIL = /(^|\.)(gmail|googlemail|office365|outlook|163|126)\.com$/;
const MESSAGE_ID = /^<[!-;=?-~]{1,250}>$/;
const MAX_REFERENCES = 30;

export function withSmtp<Result>(
  mailbox: Mailbox,
  server: MailServer,
  outer: AbortSignal | undefined,
  work: (transport: SmtpTransport) => Promise<Result>,
): Promise<Result> {
  return withinFetchTime(outer, (signal) =>
    withSignIn(mailbox, signal, async (signIn) => {
      signal.throwIfAborted();
      const socket = new Socket().on("error", () => {});
      signal.addEventListener("abort", () => socket.destroy());
      try {
        const auth = "pass" in signIn ? signIn : ({ type: "OAuth2", ...signIn } as const);
        return await work(await connectSmtp(server, auth, socket));
      } catch (error) {
        throw asMailFault(error, server);
      }
    }),
  );
}

function compose(from: string, draft: Draft, answered?: Message): Promise<Buffer> {
  // They are the sender's text, and go into our headers.
  const thread = [...(answered?.references ?? []), answered?.messageId ?? ""].filter((id) => MESSAGE_ID.test(id));
  const { to, cc, subject, text } = draft;
  return new MailComposer({
    ...{ from, to, cc, subject, text: text.replace(/\r\n?|\n/g, "\r\n") },
    messageId: `<${randomUUID()}${OWN_ID_MARK}${from.split("@")[1]}>`,
    inReplyTo: thread.at(-1),
    references: thread.slice(-MAX_REFERENCES),
    // The second keeps out-of-office replies away.
    headers: { "X-Mailer": MAILER, "Auto-Submitted": answered ? "auto-replied" : "auto-generated" },
  })
    .compile()
    .build();
}

async function fileCopy(mailbox: Mailbox, raw: Buffer, signal: AbortSignal): Promise<void> {
  await withImap(mailbox, signal, async (session) => {
    const sent = (await listFolders(session)).find(({ specialUse }) => specialUse === "\\Sent");
    if (sent) await session.client.append(sent.path, raw, ["\\Seen"]);
  });
}

export async function sendMessage(
  mailbox: Mailbox,
  server: MailServer,
  draft: Draft & { answered?: Message },
  signal: AbortSignal,
): Promise<Sent> {
  const { address: from } = mailbox.config;
  const raw = await compose(from, draft, draft.answered);
  const envelope = { from, to: [...new Set([...draft.to, ...(draft.cc ?? [])])] };
  const { accepted, rejected } = await withSmtp(mailbox, server, signal, (transport) =>
    transport.sendMail({ envelope, raw }),
  );
  // The mail has gone, so nothing that fails now may pass for a failure to send it.
  if (!KEEPS_SENT_MAIL.test(server.host)) await fileCopy(mailbox, raw, signal).catch(() => {});
  return { accepted, rejected };
}
