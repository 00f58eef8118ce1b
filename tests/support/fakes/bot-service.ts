import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { eventually } from "../wait";
import { type FakeFile, readRequest } from "./uploads";

export type Call = {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body;
  raw: Buffer;
};
/** "cut" drops the connection without an answer. */
export type Reply = { status?: number; headers?: Record<string, string>; body: unknown } | "cut";

export type Saying = {
  /** A group. Without one, the message is a direct one. */
  chat?: { id: string; name: string };
  sender: { id: string; name: string };
  text: string;
  file?: FakeFile;
  /** Give the same one twice to repeat an event. */
  id?: string;
  /** In a group, whether the bot is mentioned. It is by default. */
  mention?: boolean;
  /** One of `posts`, or only the `id` of a message that is not the bot's. */
  replyTo?: { id: string; isBots?: boolean };
};

/** `chat` is set for a message that was addressed to a chat, and `user` for one addressed to a person. */
type Sent = { chat?: string; user?: string; text?: string; file?: FakeFile };

/** A message of the bot's as it now stands. A button's `value` is what the service sends back for it. */
export type Post = {
  id: string;
  isBots: true;
  chat: string;
  thread?: string;
  text: string;
  buttons: { label: string; value: unknown }[];
};

export function buttonValue({ buttons }: Post, label: string) {
  const button = buttons.find((each) => each.label === label);
  if (!button) throw new Error(`The message has no button "${label}".`);
  return button.value;
}

/** What the fakes of the two-way services share: an API, a WebSocket behind single-use tickets, and rate limits. */
export async function startBotService(answer: (call: Call) => Reply | Promise<Reply>) {
  const tickets = new Set<string>();
  const scripted: { path: string; reply: Reply }[] = [];
  const uses = new Map<string, number[]>();

  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, "http://fake");
    const { raw, form } = await readRequest(request);
    const isJson = request.headers["content-type"]?.startsWith("application/json");
    const body =
      form ??
      (isJson && raw.length > 0 ? JSON.parse(String(raw)) : Object.fromEntries(new URLSearchParams(String(raw))));
    const call = { method: request.method, path, query, headers: request.headers, body, raw };
    service.calls.push(call);
    const index = scripted.findIndex((entry) => path.endsWith(entry.path));
    const reply = index >= 0 ? scripted.splice(index, 1)[0].reply : await answer(call);
    if (reply === "cut") return request.socket.destroy();
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(
      typeof reply.body === "string" || Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body),
    );
  });
  const sockets = new WebSocketServer({
    server,
    autoPong: false,
    verifyClient: ({ req }) => tickets.delete(new URL(req.url, "http://fake").searchParams.get("ticket")),
  });
  sockets.on("connection", (socket) => {
    service.connections++;
    socket.on("error", () => {});
    socket.on("ping", () => {
      if (service.answersPings) socket.pong();
      service.pings++;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  const service = {
    url: `http://127.0.0.1:${port}`,
    socketUrl: `ws://127.0.0.1:${port}/connect`,
    sockets,
    calls: [] as Call[],
    sent: [] as Sent[],
    posts: [] as Post[],
    /** What was shown only to the person who pressed a button. */
    whispers: [] as { user: string; text: string }[],
    addPost(post: Omit<Post, "isBots">) {
      service.posts.push({ ...post, isBots: true });
    },
    /** How many sockets have been opened in all. */
    connections: 0,
    pings: 0,
    answersPings: true,
    /** Whether the app has the permissions that files need. */
    mayUseFiles: true,
    /** The clock that rate limits go by. */
    now: () => Date.now(),
    issueTicket() {
      const ticket = crypto.randomUUID();
      tickets.add(ticket);
      return ticket;
    },
    /** The newest open socket, once there is one. */
    socket: (): Promise<WebSocket> =>
      eventually(() => {
        const socket = [...sockets.clients].findLast((client) => client.readyState === client.OPEN);
        if (!socket) throw new Error("Nothing is connected.");
        return socket;
      }),
    dropSockets() {
      for (const socket of sockets.clients) socket.terminate();
    },
    /** Gives this reply to the next call whose path ends so. */
    replyOnce: (path: string, reply: Reply) => void scripted.push({ path, reply }),
    callsTo: (path: string) => service.calls.filter((call) => call.path.endsWith(path)),
    /** Counts a use, unless there have been `limit` of them in the window. */
    isOverRate(key: string, limit: number, windowMs: number) {
      const recent = (uses.get(key) ?? []).filter((at) => at > service.now() - windowMs);
      if (recent.length >= limit) return true;
      uses.set(key, [...recent, service.now()]);
      return false;
    },
    async stop() {
      if (!server.listening) return;
      service.dropSockets();
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  return service;
}
