import { asAppError, describeError, type ErrorDescription } from "@/server/describe-error";
import { CliError } from "./errors";

/** Puts a failed check into the words that the server would use. Any other error is thrown again. */
export function describeInvalid(error: unknown, input?: unknown): ErrorDescription {
  if (error instanceof CliError) return { message: error.message };
  const refusal = asAppError(error, input);
  if (!refusal) throw error;
  return describeError(refusal, "en");
}
