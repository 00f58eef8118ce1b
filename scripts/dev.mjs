// Next reloads pages and routes by itself. The engine lives outside it, so a change to the engine restarts the server.
import "./prepare.mjs";
import { fork } from "node:child_process";
import { once } from "node:events";
import { serverOptions } from "./stages/server.mjs";

let server;
let restarts = Promise.resolve();

async function stop() {
  if (!server?.connected) return;
  server.kill();
  await once(server, "exit");
}

async function restart() {
  await stop();
  server = fork(new URL("start.mjs", import.meta.url), ["--dev"]);
}

const restartOnBuild = {
  name: "restart",
  setup(build) {
    build.onEnd(({ errors }) => {
      if (errors.length === 0) restarts = restarts.then(restart);
    });
  },
};

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop().then(() => process.exit(0)));

const { context } = await import("esbuild");
await (await context({ ...serverOptions(), packages: "external", write: false, plugins: [restartOnBuild] })).watch();
