import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { freePort } from "./net";
import { eventually } from "./wait";

const PROGRAM = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js",
);

// It would listen on every interface, and one of its tools returns its environment.
const ON_LOOPBACK = `
  import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function (_port, ready) {
    return listen.call(this, Number(process.argv[2]), "127.0.0.1", ready);
  };`;

/** The protocol's reference server. */
export async function startMcpReference() {
  const port = await freePort();
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const server = spawn(process.execPath, ["--import", preload, PROGRAM, String(port)], {
    env: {} as NodeJS.ProcessEnv,
    stdio: "ignore",
  });
  const exited = once(server, "exit");
  const url = `http://127.0.0.1:${port}/mcp`;
  await eventually(() => fetch(url));
  return {
    url,
    async stop() {
      server.kill("SIGKILL");
      await exited;
    },
  };
}
