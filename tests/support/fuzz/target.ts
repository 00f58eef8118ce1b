import assert from "node:assert/strict";
import type { Arbitrary } from "fast-check";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { asAppError } from "@/server/describe-error";

export type Target<Input = unknown> = {
  inputs: Arbitrary<Input>;
  /** Throws if a property is broken, or if the parser throws anything but its own refusal. */
  check(input: Input): unknown;
  /** The parser runs off the main thread, and so may take longer. */
  isInThread?: boolean;
};

export const target = <Input>(inputs: Arbitrary<Input>, check: (input: Input) => unknown, isInThread = false) =>
  ({ inputs, check, isInThread }) as Target;

/** Undefined if it refuses with an error of this class. One of ours must have its words in both languages. */
export async function unlessRefused<Result>(
  parse: () => Result,
  Refusal: new (...given: never[]) => Error = AppError,
): Promise<Awaited<Result> | undefined> {
  try {
    return await parse();
  } catch (error) {
    const refusal = Refusal === AppError ? asAppError(error, undefined) : error;
    if (!(refusal instanceof Refusal)) throw error;
    if (refusal instanceof AppError)
      for (const locale of ["en", "zh"] as const)
        assert.notEqual(translate(locale, refusal.key, refusal.values), refusal.key, "The refusal has no words");
  }
}
