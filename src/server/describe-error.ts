import { ZodError } from "zod";
import type { Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import { explainZodError } from "@/lib/explain-issue";
import { isDiskFull } from "./full-disk";

export type ErrorDescription = { message: string; field?: string };

/** The refusal that `error` stands for, or null if it is the server's own fault. */
export function asAppError(error: unknown, input: unknown): AppError | null {
  if (error instanceof AppError) return error;
  return error instanceof ZodError ? explainZodError(error, input) : null;
}

/** What a caller may be told. A fault of the server's own gives nothing away. */
export function describeError(error: unknown, locale: Locale): ErrorDescription {
  if (!(error instanceof AppError))
    return { message: translate(locale, isDiskFull() ? "errors.diskFull" : "errors.internal") };
  return { message: translate(locale, error.key, error.values), field: error.field };
}
