import { EventEmitter } from "node:events";

// A client for the Chrome DevTools Protocol. Few of its commands are needed, and the libraries that have them all
// are larger than this server.

type Transport = { write(message: string): void; close(): Promise<void> };

type Message = {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
  sessionId?: string;
};

/** The browser could not be used, which says nothing about the page's site. */
export class BrowserError extends Error {}

export class Connection {
  /** Each page's events, under the id of its session. */
  readonly sessions = new EventEmitter<Record<string, [method: string, params: unknown]>>();
  private readonly calls = new Map<number, { sessionId?: string; settle(message: Message): void }>();
  private lastId = 0;
  /** Why it ended, once it has. */
  fault?: BrowserError;

  constructor(private readonly transport: Transport) {}

  send<Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    if (this.fault) return Promise.reject(this.fault);
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: Message): void => {
        this.calls.delete(id);
        if (error) reject(this.fault ?? new BrowserError(`${method}: ${error.message}`));
        else resolve(result as Result);
      };
      this.calls.set(id, { sessionId, settle });
      this.transport.write(JSON.stringify({ id, method, params, sessionId }));
    });
  }

  receive(text: string): void {
    const message: Message = JSON.parse(text);
    const { id, method, params, sessionId } = message;
    if (id) this.calls.get(id)?.settle(message);
    else if (method && sessionId) this.sessions.emit(sessionId, method, params);
  }

  /** A page that has closed answers no more. Without a session, this is for every call. */
  abandon(sessionId?: string): void {
    for (const call of this.calls.values()) {
      if (!sessionId || call.sessionId === sessionId) call.settle({ error: { message: "The page has closed." } });
    }
  }

  close(why = "It was stopped."): Promise<void> {
    this.fault ??= new BrowserError(why);
    this.abandon();
    return this.transport.close();
  }
}
