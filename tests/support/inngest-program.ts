import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { connect } from "node:net";
import path from "node:path";
import { pruneInngest } from "@/drivers/dispatcher/prune";
import { freePort } from "./net";
import { createDatabase } from "./postgres";
import { programs } from "./programs";
import { eventually } from "./wait";

export const KEYS = { INNGEST_EVENT_KEY: "test-event-key", INNGEST_SIGNING_KEY: "abcdef0123456789".repeat(4) };

/** Returns how to kill it. */
async function launch(program: string, args: string[], folder: string, isUp: () => Promise<unknown>) {
  const child = spawn(program, args, { cwd: folder, env: { HOME: folder, DO_NOT_TRACK: "1" }, stdio: "ignore" });
  const exited = once(child, "exit");
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  await eventually(isUp).catch((error) => kill().then(() => Promise.reject(error)));
  return kill;
}

function startRedis(program: string, port: number, folder: string) {
  return launch(program, ["--bind", "127.0.0.1", "--port", String(port), "--appendonly", "yes"], folder, async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
  });
}

/** With Compose's flags, and on PostgreSQL and Redis as there, as far as this machine has them. */
export async function startRealInngest(program: string, scratch: string, postgresUrl?: string) {
  const [port, redisPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const flags = {
    host: "127.0.0.1",
    port,
    "event-key": KEYS.INNGEST_EVENT_KEY,
    "signing-key": KEYS.INNGEST_SIGNING_KEY,
    "connect-gateway-port": await freePort(),
    "connect-gateway-grpc-port": await freePort(),
    "connect-executor-grpc-port": await freePort(),
    "queue-workers": 300,
    "postgres-max-open-conns": 30,
    ...(programs.redis && { "redis-uri": `redis://127.0.0.1:${redisPort}` }),
  };

  async function startEmpty() {
    const folder = mkdtempSync(path.join(scratch, "inngest-"));
    const databaseUrl = postgresUrl && `${await createDatabase(postgresUrl)}?sslmode=disable`;
    const storage = databaseUrl ? { "postgres-uri": databaseUrl } : { "sqlite-dir": folder };
    const args = Object.entries({ ...flags, ...storage }).map(([name, value]) => `--${name}=${value}`);
    const start = () =>
      launch(program, ["start", "--no-ui", ...args], folder, async () => {
        if (!(await fetch(`${url}/health`)).ok) throw new Error("Inngest is not up");
      });
    const killRedis = programs.redis ? await startRedis(programs.redis, redisPort, folder) : undefined;
    let kill = await start();
    return {
      databaseUrl,
      async restart() {
        await kill();
        kill = await start();
      },
      stop: () => kill().then(killRedis),
    };
  }

  let current = await startEmpty();
  return {
    env: { ...KEYS, INNGEST_BASE_URL: url },
    databaseUrl: () => current.databaseUrl,
    stop: () => current.stop(),
    killAndRestart: () => current.restart(),
    /** Even the rows of the functions that are running. Fails if this version's tables are not the expected ones. */
    async pruneAll() {
      const { leftAlone } = await pruneInngest(current.databaseUrl, -1);
      if (leftAlone.length > 0) throw new Error(`These tables of Inngest's were not pruned: ${leftAlone.join(", ")}.`);
    },
    async killAndWipe() {
      await current.stop();
      current = await startEmpty();
    },
  };
}
