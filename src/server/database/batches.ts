import DataLoader from "dataloader";

// Runs that fire together ask the same questions together, and a query costs far more than one more row of it.
// Nothing is cached: every answer is read after it was asked for. Never call these inside a transaction.

const MOST_IN_A_BATCH = 100;
/** So a slow batch holds up the next one only briefly. */
const LONGEST_WAIT_MS = 20;

/**
 * Calls made in one turn of the event loop, or while the last batch is under way, share one `load`, which answers them
 * in order. So a lone call waits for nothing, and the busier the server is, the less each call costs.
 */
export function inBatches<Input, Output>(
  load: (inputs: readonly Input[]) => Promise<(Output | Error)[]>,
): (input: Input) => Promise<Output> {
  let loading = 0;
  let sendNext: (() => void) | undefined;

  function schedule(send: () => void): void {
    if (loading === 0) return void setImmediate(send);
    sendNext?.();
    const timer = setTimeout(() => sendNext?.(), LONGEST_WAIT_MS);
    sendNext = () => {
      sendNext = undefined;
      clearTimeout(timer);
      setImmediate(send);
    };
  }

  async function loadBatch(inputs: readonly Input[]): Promise<(Output | Error)[]> {
    loading += 1;
    try {
      return await load(inputs);
    } finally {
      loading -= 1;
      sendNext?.();
    }
  }

  const loader = new DataLoader(loadBatch, { cache: false, maxBatchSize: MOST_IN_A_BATCH, batchScheduleFn: schedule });
  return (input) => loader.load(input);
}

/** Calls in one batch with equal inputs share one answer, so don't change it. */
export function shared<Input, Output>(load: (input: Input) => Promise<Output>): (input: Input) => Promise<Output> {
  return inBatches((inputs) => {
    const answers = new Map<string, Promise<Output>>();
    return Promise.all(
      inputs.map((input) => {
        const key = JSON.stringify(input);
        const answer = answers.get(key) ?? load(input);
        answers.set(key, answer);
        return answer;
      }),
    );
  });
}
