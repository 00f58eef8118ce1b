import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import { stampClientHeaders } from "@/server/client-info";
import { StartupError } from "@/server/startup-error";

export type Listener = {
  server: Server;
  handleWith(handler: RequestListener): void;
  /** Adds to what it answers until then. */
  explainWait(line: string): void;
  /**
   * Takes no more requests and cuts the event streams, whose readers reconnect. Resolves once the rest are answered.
   */
  drain(): Promise<void>;
};

/** Takes the port at once, so that a clash shows before anything slow, and answers 503 until given a handler. */
export async function listen(host: string, port: number): Promise<Listener> {
  let detail: string | undefined;
  let handle: RequestListener = (_request, response) => {
    response.writeHead(503, { "content-type": "application/json", "retry-after": "2", refresh: "2" });
    response.end(JSON.stringify({ message: "Carillon is starting.", detail }));
  };
  const open = new Set<ServerResponse>();
  const server = createServer((request, response) => {
    open.add(response.on("close", () => open.delete(response)));
    stampClientHeaders(request);
    if (hasValidPath(request.url)) return handle(request, response);
    // Next would answer 500.
    response.writeHead(400, { "content-type": "application/json" });
    response.end(JSON.stringify({ code: "invalid", message: "The path is not validly percent-encoded." }));
  });
  // Longer than clients and proxies keep an idle connection, so that none sends a request into one that is closing.
  server.keepAliveTimeout = 75_000;
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new StartupError(explain(error, host, port));
  });

  return {
    server,
    handleWith(handler) {
      handle = handler;
    },
    explainWait(line) {
      detail = line;
    },
    async drain() {
      server.close();
      const answers = [...open].map((response) => {
        if (String(response.getHeader("content-type")).includes("text/event-stream")) response.destroy();
        else if (!response.headersSent) response.setHeader("connection", "close");
        return once(response, "close");
      });
      await Promise.allSettled(answers);
    },
  };
}

function hasValidPath(url = ""): boolean {
  try {
    decodeURIComponent(url.replace(/\?.*/, ""));
    return true;
  } catch {
    return false;
  }
}

function explain(error: NodeJS.ErrnoException, host: string, port: number): string {
  if (error.code === "EADDRINUSE") return `Port ${port} is taken. Stop what is using it, or set PORT to another.`;
  if (error.code === "EACCES") return `This user may not listen on port ${port}. Set PORT to 1024 or higher.`;
  return `Can't listen on ${host} (${error.code}). Set CARILLON_HOST to an address of this machine.`;
}
