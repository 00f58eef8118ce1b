import { setFlagsFromString } from "node:v8";
import { db } from "./client";

/** V8's own: roughly the bytes of a WebAssembly function that run before it is optimised. */
const USUAL_BUDGET = 1_800_000;
const HOT_BUDGET = 200 * USUAL_BUDGET;

/**
 * Call it before Prisma's first query. Reading the schema is enough for V8 to optimise a hundred functions of Prisma's
 * query compiler, which takes half a second and 70 MB that the process never gives back. Prisma keeps each query's
 * plan, so few of them stay hot. An instance takes its budget when it is made, so no other WebAssembly is affected.
 */
export async function loadQueryCompiler(): Promise<void> {
  setFlagsFromString(`--wasm-tiering-budget=${HOT_BUDGET}`);
  try {
    await db().$queryRaw`SELECT 1`;
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${USUAL_BUDGET}`);
  }
}
