import { setImmediate } from "node:timers/promises";

const MOST_IN_A_BATCH = 100;

/** Adds a stage, whose `load` answers its inputs in order. Never call one inside a transaction. */
type AddStage = <Input, Output>(load: (inputs: Input[]) => Promise<Output[]>) => (input: Input) => Promise<Output>;

/**
 * For workers that each go through the same few statements. One statement runs at a time, for all who wait for it, and
 * the stage that was added first goes first. So those behind catch up, and they all travel on in one batch.
 */
export function convoy(): AddStage {
  const stages: { waiting: unknown[]; run(): Promise<void> }[] = [];
  let isMoving = false;

  async function move(): Promise<void> {
    isMoving = true;
    for (;;) {
      await setImmediate();
      const stage = stages.find(({ waiting }) => waiting.length > 0);
      if (!stage) break;
      await stage.run();
    }
    isMoving = false;
  }

  return <Input, Output>(load: (inputs: Input[]) => Promise<Output[]>) => {
    const waiting: { input: Input; resolve(output: Output): void; reject(error: unknown): void }[] = [];
    async function run(): Promise<void> {
      const batch = waiting.splice(0, MOST_IN_A_BATCH);
      try {
        const outputs = await load(batch.map(({ input }) => input));
        for (const [index, { resolve }] of batch.entries()) resolve(outputs[index] as Output);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    stages.push({ waiting, run });
    return (input: Input) =>
      new Promise<Output>((resolve, reject) => {
        waiting.push({ input, resolve, reject });
        if (!isMoving) void move();
      });
  };
}
