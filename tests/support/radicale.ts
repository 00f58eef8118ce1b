import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { vcalendar } from "./ics";
import { freePort } from "./net";
import { programs } from "./programs";
import { eventually } from "./wait";

const CALDAV_PASSWORD = "app-pass-密码-1234";

/** A real CalDAV server on loopback. */
export async function startRadicale() {
  const folder = mkdtempSync(path.join(tmpdir(), "carillon-radicale-"));
  const [config, users] = ["config", "users"].map((name) => path.join(folder, name));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  writeFileSync(users, "");
  writeFileSync(
    config,
    `[server]\nhosts = 127.0.0.1:${port}
[auth]\ntype = htpasswd\nhtpasswd_filename = ${users}\nhtpasswd_encryption = plain\ndelay = 0
[rights]\ntype = owner_only
[storage]\nfilesystem_folder = ${folder}/data\n`,
  );
  const server = spawn(String(programs.radicale), ["--config", config], { stdio: "ignore" });
  const exited = once(server, "exit");
  await eventually(() => fetch(url).then((response) => response.text()));

  function newAccount(name = "Diary") {
    const user = `${randomUUID().slice(0, 8)}@example.com`;
    appendFileSync(users, `${user}:${CALDAV_PASSWORD}\n`);
    const authorization = `Basic ${Buffer.from(`${user}:${CALDAV_PASSWORD}`).toString("base64")}`;

    async function send(method: string, address: string, body: string) {
      const response = await fetch(address, { method, body, headers: { authorization } });
      const text = await response.text();
      if (!response.ok) throw new Error(`Radicale answered ${response.status} ${text}`);
    }

    async function newCalendar(title: string, holds = "VEVENT") {
      const address = `${url}/${user}/${randomUUID()}/`;
      const takes = `<c:supported-calendar-component-set><c:comp name="${holds}"/></c:supported-calendar-component-set>`;
      const set = `<set><prop><displayname>${title}</displayname>${takes}</prop></set>`;
      await send(
        "MKCALENDAR",
        address,
        `<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">${set}</c:mkcalendar>`,
      );
      /** Stores one object: an event, with any changes to its occurrences. */
      const add = (...parts: string[]) => send("PUT", `${address}${randomUUID()}.ics`, vcalendar(...parts));
      return { url: address, add };
    }

    return { user, connection: { kind: "calendar", name, url, user, password: CALDAV_PASSWORD }, newCalendar };
  }

  return {
    url,
    newAccount,
    async stop() {
      server.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Radicale = Awaited<ReturnType<typeof startRadicale>>;
