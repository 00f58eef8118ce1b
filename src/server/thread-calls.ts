import { AppError } from "@/lib/errors";

// Calls to functions of plain data that run in a thread. The caller's half is `threadCalls` in thread-pool.ts.

export type Functions = Record<string, (...args: never[]) => unknown>;
type Call = { name: string; args: never[] };
export type Answer<Value> = { value: Value } | { refusal: Pick<AppError, "code" | "key" | "field" | "values"> };

/** What the thread's entry point exports as its default. */
export function answering(functions: Functions): (call: Call) => Promise<Answer<unknown>> {
  return async ({ name, args }) => {
    try {
      return { value: await functions[name]?.(...args) };
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      // A thrown error would arrive with nothing but its message.
      return { refusal: { code: error.code, key: error.key, field: error.field, values: error.values } };
    }
  };
}
