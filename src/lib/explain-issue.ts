import type { z } from "zod";
import type { MessageKey, MessageValues } from "@/i18n/messages";
import { AppError } from "./errors";

/** A schema's first objection to `input`, as one of our messages. */
export function explainZodError(error: z.ZodError, input: unknown): AppError | null {
  // A misspelt field explains a missing one better than the other way round.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  if (!issue) return null;
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  const [key, values] = explainIssue(issue, valueAt(input, issue.path));
  return new AppError("invalid", key, { field: path.join(".").slice(0, 200) || undefined, values });
}

function valueAt(input: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], input);
}

function explainIssue(issue: z.core.$ZodIssue, value: unknown): [MessageKey, MessageValues?] {
  if (issue.code === "custom") return [issue.params?.key ?? "errors.input.invalid", issue.params?.values];
  if (value === undefined) return ["errors.input.required"];
  // JSON has none, so it is a form's stand-in for text that is no number.
  if (Number.isNaN(value)) return ["errors.input.wholeNumber"];
  switch (issue.code) {
    case "invalid_type":
      return ["errors.input.wrongType", { expected: issue.expected }];
    case "unrecognized_keys":
      return ["errors.input.unknownField"];
    case "invalid_value":
      return ["errors.input.notOneOf", { options: issue.values.join(", ") }];
    case "invalid_union":
      return "options" in issue && issue.options
        ? ["errors.input.notOneOf", { options: issue.options.join(", ") }]
        : ["errors.input.invalid"];
    case "too_small": {
      const hasLength = issue.origin === "string" || issue.origin === "array";
      return [hasLength ? "errors.input.tooShort" : "errors.input.tooSmall", { limit: Number(issue.minimum) }];
    }
    case "too_big": {
      const byOrigin: Record<string, MessageKey> = { string: "errors.input.tooLong", array: "errors.input.tooMany" };
      return [byOrigin[issue.origin] ?? "errors.input.tooBig", { limit: Number(issue.maximum) }];
    }
    default:
      return ["errors.input.invalid"];
  }
}
