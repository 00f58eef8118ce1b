import { z } from "zod";
import { urlSchema } from "../group-webhook";

/** An id, token or secret. It may go into a header, so it holds only visible ASCII. */
export const credentialSchema = z
  .string()
  .trim()
  .regex(/^[!-~]+$/);

/** Where the service's API is, if not in its usual place. Paths are added to it. */
export const apiUrlSchema = urlSchema
  .regex(/^[^?#]+$/)
  .transform((url) => url.replace(/\/+$/, ""))
  .optional();

/** The first option is the default. */
export function choice<Option extends string>(options: readonly [Option, ...Option[]]): z.ZodType<Option> {
  return z.enum(options).default(options[0] as never);
}
