// Runs DBOS workflows of three steps, each one request, and prints the time taken. They are called directly, which is
// faster than through its queues.
import { json } from "node:stream/consumers";
import { DBOS } from "@dbos-inc/dbos-sdk";

// As many as Carillon runs at once by default.
const IN_FLIGHT = 200;

const { systemDatabaseUrl, addresses, workflows } = await json(process.stdin);
const check = DBOS.registerWorkflow(
  async () => {
    let total = 0;
    for (const address of addresses)
      total += (await DBOS.runStep(async () => (await fetch(address)).json(), { name: "get" })).count;
    return `${total} in all.`;
  },
  { name: "check" },
);
DBOS.setConfig({ name: "bench", systemDatabaseUrl, logLevel: "error" });
await DBOS.launch();

let left = workflows;
async function caller() {
  while (left-- > 0) await check();
}
const began = performance.now();
await Promise.all(Array.from({ length: IN_FLIGHT }, caller));
console.log(performance.now() - began);
await DBOS.shutdown();
