import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "./net";

/** One address for several servers, which take turns. Like nginx, it tries the next when a connection is refused. */
export async function startBalancer(ports: number[]) {
  let turn = 0;
  const answered = ports.map(() => 0);
  const server = await serveOnLoopback(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => null);
    const { method, headers, url: path } = incoming;
    function pass(place: number, triesLeft: number) {
      request({ host: "127.0.0.1", port: ports[place], method, headers, path, agent: false }, (reply) => {
        answered[place] += 1;
        reply.on("error", () => outgoing.destroy()).pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      })
        .on("error", ({ code }: NodeJS.ErrnoException) => {
          if (code === "ECONNREFUSED" && triesLeft > 0) pass((place + 1) % ports.length, triesLeft - 1);
          else outgoing.destroy();
        })
        .end(body);
    }
    if (body) pass(turn++ % ports.length, ports.length - 1);
  });
  return { ...server, answered };
}
