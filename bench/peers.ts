// The two job queues, set up for throughput as their own guides advise.
import { Logger, makeWorkerUtils, run as runGraphileWorker } from "graphile-worker";
import PgBoss from "pg-boss";
import { sql } from "../tests/support/postgres";

export type Job = { id: string; at: Date };
/** `work` gets one batch of jobs. graphile-worker's batches hold one. */
export type Queue = (url: string, jobs: Job[], work: (jobs: Job[]) => Promise<unknown>) => Promise<Started>;
type Started = { stop(): Promise<void> };

export const GRAPHILE_POLL_MS = 50;
// The least that pg-boss allows.
export const BOSS_POLL_MS = 500;
const BOSS_WORKERS = 4;
const BOSS_BATCH = 1250;

const logger = new Logger(() => () => {});

type Payload = { id: string; at: string };
const jobOf = ({ id, at }: Payload): Job => ({ id, at: new Date(at) });

export const graphileWorker: Queue = async (connectionString, jobs, work) => {
  const runner = await runGraphileWorker({
    connectionString,
    noHandleSignals: true,
    logger,
    taskList: { fire: async (payload) => void (await work([jobOf(payload as Payload)])) },
    preset: {
      worker: {
        concurrentJobs: 24,
        maxPoolSize: 25,
        pollInterval: GRAPHILE_POLL_MS,
        localQueue: { size: 500 },
        completeJobBatchDelay: 0,
        failJobBatchDelay: 0,
      },
    },
  });
  const utils = await makeWorkerUtils({ connectionString, logger });
  await utils.addJobs(jobs.map((job) => ({ identifier: "fire", payload: job, runAt: job.at })));
  await utils.release();
  await sql(connectionString, "VACUUM ANALYZE");
  return runner;
};

/** Its workers start half a second before the first job is due, so that a crowd spends no time waiting for a poll. */
const bossTaking =
  (batchSize: number): Queue =>
  async (connectionString, jobs, work) => {
    const boss = new PgBoss({ connectionString, supervise: false, schedule: false });
    await boss.start();
    await boss.createQueue("fire");
    await boss.insert(jobs.map((job) => ({ name: "fire", data: job, startAfter: job.at })));
    await sql(connectionString, "VACUUM ANALYZE");

    const options = { batchSize, pollingIntervalSeconds: BOSS_POLL_MS / 1000, priority: false };
    const startWorkers = (): void => {
      for (let worker = 0; worker < BOSS_WORKERS; worker += 1)
        void boss.work<Payload>("fire", options, (batch) => work(batch.map(({ data }) => jobOf(data))));
    };
    const first = jobs.reduce((earliest, { at }) => Math.min(earliest, +at), Number.POSITIVE_INFINITY);
    setTimeout(startWorkers, first + 5 - BOSS_POLL_MS - Date.now());
    return { stop: () => boss.stop({ wait: true }) };
  };

export const pgBoss = bossTaking(BOSS_BATCH);
export const pgBossAtOnce = bossTaking(2 * BOSS_BATCH);
