import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import pg from "pg";
import { freePort } from "./net";
import { eventually } from "./wait";

const NOBODY = 65_534;

export async function sql(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A throwaway server on loopback. Its zone is far from UTC, so that anything that depends on it shows. */
export async function startPostgres(
  programFolder: string,
  extraConfig: string[] = [],
  { parent = tmpdir(), env = {} } = {},
) {
  const folder = mkdtempSync(path.join(parent, "carillon-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { ...user, cwd: folder };

  const initArgs = ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  execFileSync(path.join(programFolder, "initdb"), initArgs, { ...options, stdio: "pipe" });
  const port = await freePort();
  const config = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "timezone=Asia/Kathmandu",
    "max_connections=300",
    ...extraConfig,
  ];
  const args = ["-D", folder, "-p", String(port), ...config.flatMap((setting) => ["-c", setting])];
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let server: ChildProcess;
  async function start() {
    server = spawn(path.join(programFolder, "postgres"), args, {
      ...options,
      env: { ...process.env, ...env },
      stdio: "ignore",
    });
    await eventually(() => sql(url, "SELECT 1"));
  }
  /** With no shutdown, so that a start afterwards has to recover from the log. */
  async function crash() {
    if (server.kill("SIGQUIT")) await once(server, "exit");
  }

  await start();
  return {
    url,
    hasEnded: () => server.exitCode !== null,
    restart: () => crash().then(start),
    stop: () => crash().then(() => rmSync(folder, { recursive: true })),
  };
}

/** One whose new databases take only TLS. The file `authority` is its self-signed certificate, for 127.0.0.1 alone. */
export async function startTlsPostgres(programFolder: string) {
  const folder = mkdtempSync(path.join(tmpdir(), "carillon-tls-"));
  const [authority, key, access] = ["server.crt", "server.key", "hba.conf"].map((name) => path.join(folder, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", authority], { stdio: "pipe" });
  writeFileSync(access, "hostssl all all 127.0.0.1/32 trust\nhostnossl postgres all 127.0.0.1/32 trust\n");
  if (process.getuid?.() === 0) for (const file of [folder, key]) chownSync(file, NOBODY, NOBODY);
  const config = ["fsync=off", "ssl=on", `ssl_cert_file=${authority}`, `ssl_key_file=${key}`, `hba_file=${access}`];
  const { url, stop } = await startPostgres(programFolder, config);
  return { url, authority, stop: () => stop().then(() => rmSync(folder, { recursive: true })) };
}

export async function createDatabase(serverUrl: string) {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await sql(serverUrl, `CREATE DATABASE ${name}`);
  return new URL(name, serverUrl).href;
}
