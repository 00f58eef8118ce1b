import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { ImapFlow } from "imapflow";
import MailComposer from "nodemailer/lib/mail-composer";
import { freePort } from "./net";
import { programs } from "./programs";
import { eventually } from "./wait";

const NOBODY = 65_534;
export const MAIL_PASSWORD = "p@ss word";

type TestMail = ConstructorParameters<typeof MailComposer>[0] & {
  folder?: string;
  arrivedAt?: Date;
  seen?: boolean;
};

function configOf(folder: string, port: number, tlsPort: number, takesTokens: boolean) {
  // Dovecot neither logs in nor reads mail as root.
  const isRoot = process.getuid?.() === 0;
  const { username, uid, gid } = isRoot ? { username: "nobody", uid: NOBODY, gid: NOBODY } : userInfo();
  const group = execFileSync("id", ["-gn", username]).toString().trim();
  if (isRoot) chownSync(path.join(folder, "mail"), uid, gid);
  return `
base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = ${username}
default_internal_group = ${group}
default_login_user = ${username}
first_valid_uid = 1
ssl_cert = <${folder}/server.crt
ssl_key = <${folder}/server.key
auth_failure_delay = 0
auth_mechanisms = plain login ${takesTokens ? "xoauth2" : ""}
mail_fsync = never
mail_max_userip_connections = 100
mail_location = maildir:~/Maildir
namespace inbox {
  inbox = yes
  separator = /
  mailbox Sent {
    auto = create
    special_use = \\Sent
  }
}
${takesTokens ? `passdb {\n  driver = oauth2\n  mechanisms = xoauth2\n  args = ${folder}/oauth2.conf\n}` : ""}
passdb {
  driver = passwd-file
  mechanisms = plain login
  args = username_format=shared ${folder}/passwords
}
userdb {
  driver = static
  args = uid=${uid} gid=${gid} home=${folder}/mail/%n allow_all_users=yes
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  service_count = 0
  inet_listener imap {
    port = ${port}
  }
  inet_listener imaps {
    port = ${tlsPort}
  }
}
`;
}

/**
 * A real IMAP server on loopback, on which every name has a mailbox. `authority` is its self-signed certificate.
 * It also takes an OAuth token for which `tokenUrl` gives that name as `caller`.
 */
export async function startDovecot({ tokenUrl = "" } = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), "carillon-dovecot-"));
  const inFolder = (name: string) => path.join(folder, name);
  chmodSync(folder, 0o755);
  mkdirSync(inFolder("mail"));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split(" ");
  const files = ["-keyout", inFolder("server.key"), "-out", inFolder("server.crt")];
  execFileSync("openssl", [...request, "-addext", "subjectAltName=IP:127.0.0.1", ...files], { stdio: "pipe" });
  writeFileSync(inFolder("passwords"), `shared:{PLAIN}${MAIL_PASSWORD}::::::nodelay=y\n`);
  const [port, tlsPort] = [await freePort(), await freePort()];
  writeFileSync(inFolder("dovecot.conf"), configOf(folder, port, tlsPort, tokenUrl !== ""));
  writeFileSync(
    inFolder("oauth2.conf"),
    `introspection_url = ${tokenUrl}\nintrospection_mode = auth\nusername_attribute = caller\n`,
  );
  const server = spawn(String(programs.dovecot), ["-F", "-c", inFolder("dovecot.conf")], { stdio: "ignore" });
  const exited = once(server, "exit");

  function newMailbox(name = "Work") {
    const user = randomUUID().slice(0, 8);
    const address = `${user}@mail.test`;
    const host = "127.0.0.1";

    async function withClient<Result>(work: (client: ImapFlow) => Promise<Result>) {
      const auth = { user: address, pass: MAIL_PASSWORD };
      const client = new ImapFlow({ host, port, auth, secure: false, doSTARTTLS: false, logger: false });
      client.on("error", () => {});
      await client.connect();
      return work(client).finally(() => client.logout());
    }

    const add = (...mails: TestMail[]) =>
      withClient(async (client) => {
        for (const { folder = "INBOX", arrivedAt, seen, raw, ...mail } of mails) {
          const usual = { from: "Sender <sender@example.com>", to: address, subject: "Hello", text: "Hello." };
          const source = (raw as Buffer) ?? (await new MailComposer({ ...usual, ...mail }).compile().build());
          if (folder !== "INBOX") await client.mailboxCreate(folder);
          await client.append(folder, source, seen ? ["\\Seen"] : [], arrivedAt);
        }
      });

    const maildir = inFolder(`mail/${user}/Maildir`);
    let validity = 0;
    /** As after a restore: the inbox gets another UIDVALIDITY, and every message another UID. */
    function renumber() {
      for (const name of readdirSync(maildir))
        if (/^dovecot(\.list)?\.index/.test(name)) rmSync(path.join(maildir, name));
      writeFileSync(path.join(maildir, "dovecot-uidlist"), `3 V${++validity} N${validity % 2 ? 100 : 1}\n`);
    }

    return {
      address,
      maildir,
      renumber,
      connection: { kind: "mail", name, address, host, port, security: "none", password: MAIL_PASSWORD } as const,
      withClient,
      add,
    };
  }

  await eventually(() => newMailbox().withClient(async () => {}));
  return {
    port,
    tlsPort,
    authority: inFolder("server.crt"),
    key: inFolder("server.key"),
    newMailbox,
    async stop() {
      server.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type Dovecot = Awaited<ReturnType<typeof startDovecot>>;
export type TestMailbox = ReturnType<Dovecot["newMailbox"]>;
