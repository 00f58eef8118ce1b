import { AsyncLocalStorage } from "node:async_hooks";
import pg from "pg";
import { processWide } from "../process-wide";

/** How long urgent work may keep the last connection from one statement to the next. */
const STREAK_MS = 100;

const urgency = processWide("urgency", () => new AsyncLocalStorage<{ isUrgent: boolean } | undefined>());

/** For what a fire waits on. Until `work` ends, its queries go ahead of all others, and have connections of their own. */
export function urgently<Result>(work: () => Promise<Result>): Promise<Result> {
  const scope = { isUrgent: true };
  return urgency.run(scope, async () => await work()).finally(() => Object.assign(scope, { isUrgent: false }));
}

/** For what urgent work starts and doesn't wait for. */
export const ordinarily = <Result>(work: () => Result): Result => urgency.run(undefined, work);

type Connected = (error: Error | undefined, client: pg.PoolClient | undefined, done: (error?: Error) => void) => void;

/** A pool with two lines. Only the urgent one may take the last `reserved` connections. */
export class RankedPool extends pg.Pool {
  private readonly urgent = new Set<() => void>();
  private readonly ordinary = new Set<() => void>();
  private taken = 0;
  private streakBegan: number | undefined;
  private isLingering = false;

  constructor(
    config: pg.PoolConfig,
    private readonly reserved = 0,
  ) {
    super(config);
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | undefined {
    const connecting = this.connectInTurn(urgency.getStore()?.isUrgent === true);
    if (!callback) return connecting;
    connecting.then(
      (client) => callback(undefined, client, client.release),
      (error) => callback(error, undefined, () => {}),
    );
  }

  private async connectInTurn(isUrgent: boolean): Promise<pg.PoolClient> {
    await this.turnIn(isUrgent ? this.urgent : this.ordinary);
    const client = await super.connect().catch((error) => {
      this.giveBack(false);
      throw error;
    });
    const { release } = client;
    client.release = (error) => {
      release(error);
      this.giveBack(isUrgent);
    };
    return client;
  }

  private turnIn(line: Set<() => void>): Promise<void> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const go = (): void => {
        clearTimeout(timer);
        resolve();
      };
      line.add(go);
      this.admit();
      const { connectionTimeoutMillis: patienceMs } = this.options;
      if (!patienceMs || !line.has(go)) return;
      timer = setTimeout(() => {
        line.delete(go);
        reject(new Error("timeout exceeded when trying to connect"));
      }, patienceMs).unref();
    });
  }

  /** Urgent work asks again within the same turn of the event loop, and would else wait anew behind each statement. */
  private giveBack(wasUrgent: boolean): void {
    this.taken -= 1;
    if (wasUrgent && this.reserved === 0 && this.ordinary.size > 0) {
      this.streakBegan ??= performance.now();
      this.isLingering = performance.now() - this.streakBegan < STREAK_MS;
      setImmediate(() => {
        this.isLingering = false;
        this.admit();
      });
    }
    this.admit();
  }

  private admit(): void {
    this.admitFrom(this.urgent, this.options.max);
    if (!this.isLingering && this.admitFrom(this.ordinary, this.options.max - this.reserved))
      this.streakBegan = undefined;
  }

  private admitFrom(line: Set<() => void>, most: number): boolean {
    const before = this.taken;
    for (const go of line) {
      if (this.taken >= most) break;
      line.delete(go);
      this.taken += 1;
      go();
    }
    return this.taken > before;
  }
}
