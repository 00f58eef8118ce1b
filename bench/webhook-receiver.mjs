// A webhook that checks each signature and answers at once. It has a thread to itself, so it slows no sender's.
import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { parentPort, workerData } from "node:worker_threads";

const { secret, ports, expected } = workerData;
let requests = [];

function receive(request, response) {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature } = request.headers;
    const body = Buffer.concat(chunks).toString();
    const isSigned =
      signature === `v1,${createHmac("sha256", secret).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
    requests.push({ url: `http://${request.headers.host}${request.url}`, id, body, isSigned });
    response.writeHead(204).end();
    if (requests.length < expected) return;
    parentPort.postMessage(requests);
    requests = [];
  });
}

const listen = () =>
  new Promise((resolve) => {
    const server = createServer(receive).listen(0, "127.0.0.1", () => resolve(server.address().port));
  });
parentPort.postMessage(await Promise.all(Array.from({ length: ports }, listen)));
