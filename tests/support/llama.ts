import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { freePort, serveOnLoopback } from "./net";
import { inheritedEnv, programs } from "./programs";
import { eventually } from "./wait";

export const LLAMA_CONTEXT_TOKENS = 49_152;

/** llama.cpp's own server on a model from `tinyModel`, behind a relay that notes how much of each input it reused. */
export async function startLlama(folder: string, model: Buffer) {
  const file = path.join(folder, `${randomUUID()}.gguf`);
  await writeFile(file, model);
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --jinja --temp 0 --parallel 1 --threads 1 -n 20 -c ${LLAMA_CONTEXT_TOKENS}`;
  const server = spawn(programs.llamaServer, ["--model", file, ...options.split(" ")], { env: inheritedEnv });
  const state = { log: "", calls: [] as { inputTokens: number; reusedTokens: number }[] };
  for (const output of [server.stdout, server.stderr]) output.on("data", (chunk) => (state.log += chunk));
  const url = `http://127.0.0.1:${port}`;
  await eventually(async () => {
    if (!(await fetch(`${url}/health`).catch(() => null))?.ok) throw new Error(`Not healthy: ${state.log}`);
  }).catch((error) => {
    server.kill("SIGKILL");
    throw error;
  });

  const relay = await serveOnLoopback(async (request, response) => {
    const reply = await fetch(`${url}/v1/chat/completions`, { method: "POST", body: await text(request) });
    const body = await reply.text();
    const event = body.split("\n").findLast((line) => line.startsWith("data: ") && line.includes('"usage"'));
    const usage = event && JSON.parse(event.slice("data: ".length)).usage;
    if (usage)
      state.calls.push({ inputTokens: usage.prompt_tokens, reusedTokens: usage.prompt_tokens_details.cached_tokens });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(body);
  });
  return Object.assign(state, {
    /** The settings that point Carillon at this server. */
    env: { OPENAI_BASE_URL: `${relay.url}/v1`, CARILLON_MODEL: "tiny" },
    async stop() {
      await relay.stop();
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
  });
}
export type Llama = Awaited<ReturnType<typeof startLlama>>;
