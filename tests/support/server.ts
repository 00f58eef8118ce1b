import { spawn } from "node:child_process";
import { once } from "node:events";
import { freePort } from "./net";
import { inheritedEnv, root } from "./programs";
import { eventually } from "./wait";

export const OWNER = {
  email: "owner@example.com",
  password: "correct horse battery",
  key: "test-key-0123456789-0123456789-0123",
};

/** The settings that create the first user with no browser. */
export const initEnv = {
  CARILLON_INIT_EMAIL: OWNER.email,
  CARILLON_INIT_PASSWORD: OWNER.password,
  CARILLON_INIT_API_KEY: OWNER.key,
};

/** Runs what `npm start` runs, with only the settings given. */
export function launch(env: Record<string, string>, args = ["scripts/start.mjs"]) {
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: { ...inheritedEnv, TZ: "America/Los_Angeles", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk) => {
      output[stream] += chunk;
    });
  }
  const exited = once(child, "close").then(([code]) => code as number | null);
  return { child, output, exited };
}

const cookieOf = (response: Response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

/** Signs in without a browser. */
export async function ownerCookie(url: string) {
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const response = await fetch(`${url}/api/auth/callback/credentials`, {
    method: "POST",
    redirect: "manual",
    headers: { cookie: cookieOf(csrf) },
    body: new URLSearchParams({ ...(await csrf.json()), ...OWNER }),
  });
  return cookieOf(response);
}

export function restClient(url: string, key = OWNER.key) {
  return async (method: string, path: string, body?: unknown) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
}

/** A real server process, once it is healthy. Give it `freshStorage()`, and `initEnv` and a model's `env` as needed. */
export async function startServer(env: Record<string, string>, { args = undefined, asksHealth = true } = {}) {
  const PORT = env.PORT ?? String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const { child, output, exited } = launch({ ...env, PORT }, args);

  await eventually(async () => {
    if (child.exitCode !== null) return;
    const isUp = asksHealth ? (await fetch(`${url}/api/health`)).ok : output.stdout.includes("Carillon is ready");
    if (!isUp) throw new Error(`Not healthy: ${output.stdout}`);
  }, 120_000).catch((error) => {
    child.kill("SIGKILL");
    throw error;
  });
  function assertAlive() {
    const cause = child.exitCode ?? child.signalCode;
    if (cause !== null) throw new Error(`The server ended (${cause}): ${output.stdout}${output.stderr}`);
  }
  assertAlive();

  const end = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  return {
    url,
    pid: child.pid,
    output,
    api: restClient(url),
    assertAlive,
    stop: () => end("SIGTERM"),
    kill: () => end("SIGKILL"),
  };
}
export type TestServer = Awaited<ReturnType<typeof startServer>>;
