import { once } from "node:events";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import type { Caller } from "@/access/caller";
import { createChannel } from "@/features/channels/server/channels";
import { createTask } from "@/features/tasks/server/create";
import type { Job } from "./job";

/** A real SMTP server on loopback, to which jobs send their results. */
export async function startInbox() {
  const mails: ParsedMail[] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    async onData(stream, _session, done) {
      mails.push(await simpleParser(stream));
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const smtp = { host: "127.0.0.1", port: server.server.address().port, security: "none" };
  const channel = { kind: "email", name: "Team", ...smtp, from: "carillon@example.com", to: "team@example.com" };
  return {
    mails,
    channel,
    /** Makes the job's task, with the default settings but for where it sends. */
    async createTask(owner: Caller, job: Job) {
      const { id } = await createChannel(owner, channel);
      return createTask(owner, { ...(await job.setUp(owner)), deliverTo: [{ channelId: id }] });
    },
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
